// From the threads' addresses to places in allocations.
#include <algorithm>
#include <ranges>

#include "ops.h"
#include "patterns.h"

namespace warpgrade {
namespace {

// Indices are capped, so that an offset stays within 32 bits and one that is too large still lies outside.
constexpr u32 kFarOffset = 1U << 30;
constexpr u32 kSlack = 1U << 27;

bool admits(const Access& access, const View& view) {
    const bool is_read_only = view.space == Space::kConst || view.space == Space::kParam;
    return (access.space == Space::kGeneric || access.space == view.space) &&
           !(is_read_only && access.is(Access::kWrites));
}

bool fits(const Access& access, const View* view) {
    return view != nullptr && admits(access, *view) && !view->allocation->is_freed && view->size >= access.width();
}

// Adds a part for each warp, or none unless all their lanes are aligned and lie inside the view.
template <class Offset>
bool add_parts(Wave& wave, std::span<const WarpLanes> warps, View& view, u32 width, Offset offset_of) {
    const size_t before = wave.parts.size();
    const u32 size = view.size;
    u64 work = 0;
    wave.parts.resize(before + warps.size());
    Part* part = &wave.parts[before];
    for (const WarpLanes each : warps) {
#pragma GCC ivdep
        for (u32 lane = 0; lane < kWarp; ++lane) {
            part->offsets[lane] = offset_of(each.warp, lane);
        }
        if (!find_pattern(*part, each.mask, width, size, work)) {
            wave.parts.resize(before);
            return false;
        }
        place_part(wave, *part++, view, each);
    }
    wave.work += work;
    return true;
}

// Nearly always every lane is inside one allocation. `Lane` is u32 for shared addresses.
template <class Lane>
bool translate_rows(Wave& wave, Site site, const Access& access, Rows rows, std::span<const WarpLanes> warps) {
    constexpr bool kIsWindow = sizeof(Lane) == sizeof(u32);
    const Lane first = rows.of<Lane>(warps[0].warp)[lowest(warps[0].mask)] + access.displacement;
    const u32 slot = kIsWindow ? first >> kWindowBits : slot_of(first);
    View* view = wave.view(slot, site);
    if (!fits(access, view)) {
        return false;
    }
    const Lane base = (kIsWindow ? window_address_of(slot) : address_of(slot)) - access.displacement;
    return add_parts(wave, warps, *view, access.width(), [=](u32 warp, u32 lane) {
        const u64 offset = static_cast<Lane>(rows.of<const Lane>(warp)[lane] - base);
        return static_cast<u32>(offset >> 32) == 0 ? static_cast<u32>(offset) : kAllLanes;
    });
}

// The pointer, if all these lanes hold the same one.
std::optional<u64> common_value(const Register& held, Operand operand, std::span<const WarpLanes> warps) {
    const u64 first = held.at(warps[0].warp, lowest(warps[0].mask));
    const auto differs = [&](WarpLanes lanes) {
        const u64* row = held.rows().of<u64>(lanes.warp);
        u64 bits = 0;
        for (u32 lane = 0; lane < kWarp; ++lane) {
            bits |= row[lane] ^ first;
        }
        const auto is_other = [&](u32 lane) { return has(lanes.mask, lane) && row[lane] != first; };
        return bits != 0 && std::ranges::any_of(std::views::iota(0U, kWarp), is_other);
    };
    if (operand.pool == Pool::kConstant || (held.is_uniform() && !differs({0, kAllLanes}))) {
        return first;
    }
    return std::ranges::any_of(warps, differs) ? std::nullopt : std::optional(first);
}

template <size_t kIndices>
bool translate_indices(Wave& wave, const Op& op, std::span<const WarpLanes> warps, View& view, u32 start) {
    std::array<Rows, kIndices> rows{};
    std::array<u32, kIndices> scales{};
    std::array<u32, kIndices> caps{};
    for (size_t n = 0; n < kIndices; ++n) {
        const Element::Index index = op.element.indices[n];
        if (wave[index.operand].may_be_undefined()) {
            return false;
        }
        rows[n] = wave[index.operand].rows();
        scales[n] = index.scale;
        caps[n] = std::min(kFarOffset >> (std::bit_width(index.scale - 1)),
                           row_length(*view.allocation, op.element, n, start));
    }
    return add_parts(wave, warps, view, op.access.width(), [=](u32 warp, u32 lane) {
        u32 offset = start;
        for (size_t n = 0; n < kIndices; ++n) {
            const u32 index = rows[n].template of<const u32>(warp)[lane];
            offset += index < caps[n] ? index * scales[n] : kFarOffset;
        }
        return offset;
    });
}

// False where anything is out of the ordinary, even a negative index.
bool translate_element(Wave& wave, Site site, std::span<const WarpLanes> warps) {
    const Op& op = *site.op;
    const Operand base = op.element.base.value_or(Operand{});
    const std::optional<u64> pointer =
        wave[base].may_be_undefined() ? std::nullopt : common_value(wave[base], base, warps);
    if (!pointer) {
        return false;
    }
    const u64 first = *pointer + op.element.offset + op.access.displacement;
    const u64 start = first - address_of(slot_of(first));
    // A slot that has not been seen yet may not be the one that the lanes end up in.
    View* view = wave.seen_view(slot_of(first));
    if (!fits(op.access, view) || start + kSlack >= kFarOffset || view->size > kFarOffset - kSlack) {
        return false;
    }
    const size_t count = op.element.indices.size();
    const auto run = count == 1 ? translate_indices<1> : count == 2 ? translate_indices<2> : translate_indices<3>;
    return run(wave, op, warps, *view, start);
}

// Adds the lane to its part, among those from `first_part` on.
void translate_lane(Wave& wave, Site site, const Access& access, u64 address, WarpLanes thread, size_t first_part) {
    const u32 slot = slot_of(address);
    View* view = wave.view(slot, site);
    const auto offset = static_cast<s64>(address - address_of(slot));
    const auto fault = [&](Problem problem) {
        const s64 size = view == nullptr ? 0 : view->allocation->is_freed ? -1 : s64{view->size};
        const u32 kin = view == nullptr ? 0 : view->allocation->kin;
        return Stop(Why::kBadAccess, site.number(), wave.first_thread(thread), problem, address, access.width(),
                    access.is(Access::kWrites), kin, offset, size);
    };
    if (view == nullptr) {
        throw fault(Problem::kNowhere);
    }
    if (!admits(access, *view)) {
        throw fault(access.space == Space::kGeneric || access.space == view->space ? Problem::kReadOnly
                                                                                   : Problem::kSpace);
    }
    if (view->allocation->is_freed) {
        throw fault(Problem::kFreed);
    }
    if (offset < 0 || offset + access.width() > view->size) {
        throw fault(Problem::kOutside);
    }
    if (offset % access.width() != 0) {
        throw fault(Problem::kMisaligned);
    }
    const u32 lane = lowest(thread.mask);
    for (Part& part : std::span(wave.parts).subspan(first_part)) {
        if (part.view == view) {
            part.mask |= thread.mask;
            part.offsets[lane] = offset + (view->is_per_thread() ? lane * view->stride : 0);
            return;
        }
    }
    Part& part = wave.parts.emplace_back();
    part.offsets.fill(offset);
    part.pattern = Pattern::kScattered;
    part.is_by_octet = false;
    place_part(wave, part, *view, thread);
}

void translate_lanes(Wave& wave, Site site, const Access& access, const Register& addresses, WarpLanes lanes) {
    const size_t first_part = wave.parts.size();
    wave.work += u64{400} * kWarp;
    for (const u32 lane : LanesOf{lanes.mask}) {
        const u64 address = addresses.at(lanes.warp, lane) + access.displacement;
        try {
            translate_lane(wave, site, access, addresses.is_wide() ? address : from_window(address),
                           {lanes.warp, 1U << lane}, first_part);
        } catch (Stop& stop) {
            for (const Operand term :
                 std::span(site.op->sources).last(stop.why == Why::kBadAccess ? site.op->terms : 0)) {
                stop.add(wave[term].at(lanes.warp, lane));
            }
            throw;
        }
    }
}

bool translate_warps(Wave& wave, Site site, const Access& access, const Register& addresses,
                     std::span<const WarpLanes> warps) {
    return (addresses.is_wide() ? translate_rows<u64> : translate_rows<u32>)(wave, site, access, addresses.rows(),
                                                                             warps);
}

}  // namespace

void translate(Wave& wave, const Group& group, const Op& op, const Access& access, Operand address) {
    wave.parts.clear();
    if (!op.element.steps.empty() && translate_element(wave, group.site(op), group.warps)) {
        return;
    }
    for (const Op& step : op.element.steps) {
        compute(wave, group, step);
    }
    for (size_t n = 0; op.element.was_used && n < group.warps.size(); ++n) {
        wave[address].define(group.warps[n]);
    }
    wave.use(group, op, address, Use::kAddress);
    const Register& addresses = wave[address];
    if (!translate_warps(wave, group.site(op), access, addresses, group.warps)) {
        for (const WarpLanes each : group.warps) {
            if (!translate_warps(wave, group.site(op), access, addresses, {&each, 1})) {
                translate_lanes(wave, group.site(op), access, addresses, each);
            }
        }
    }
    if (op.element.indices.size() > 1) {
        check_rows(wave, group.site(op));
    }
}

bool translate_once(Wave& wave, const Group& group, const Op& op) {
    const Element& element = op.element;
    const Register& addresses = wave[element.base.value_or(op.sources[0])];
    const auto is_uniform = [&](const Element::Index& index) { return wave[index.operand].is_uniform(); };
    if (!addresses.is_uniform() || addresses.may_be_undefined() || !std::ranges::all_of(element.indices, is_uniform)) {
        return false;
    }
    WarpLanes all{group.warps[0].warp, 0};
    for (const WarpLanes each : group.warps) {
        all.mask |= each.mask;
    }
    wave.parts.clear();
    // How often a register is uniform depends on the blocks that ran before, and work must not.
    const u64 work = wave.work;
    const bool is_whole = element.base ? translate_element(wave, group.site(op), {&all, 1})
                                       : translate_warps(wave, group.site(op), op.access, addresses, {&all, 1});
    if (!is_whole || std::exchange(wave.work, work) != work) {
        return false;
    }
    const View& view = *wave.parts[0].view;
    return view.stride == 0 ||
           (view.space == Space::kShared && wave.place_of[group.warps.back().warp] == wave.parts[0].place);
}

void translate_warp(Wave& wave, Site site, WarpLanes lanes, const Access& access, std::array<u64, kWarp>& addresses) {
    wave.parts.clear();
    if (!translate_rows<u64>(wave, site, access, {reinterpret_cast<std::byte*>(addresses.data()), 0}, {&lanes, 1})) {
        for (const u32 lane : LanesOf{lanes.mask}) {
            translate_lane(wave, site, access, addresses[lane], {lanes.warp, 1U << lane}, 0);
        }
    }
}

void translate_one(Wave& wave, Site site, WarpLanes thread, const Access& access, u64 address) {
    wave.parts.clear();
    translate_lane(wave, site, access, address, thread, 0);
}

}  // namespace warpgrade
