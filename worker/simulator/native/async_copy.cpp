// Asynchronous copies from global to shared memory.
//
// A copy lands as late as it may: when its thread waits for it. Until then its destination counts as unwritten, and
// the checkers see a write at both ends, so a missing wait cannot pass.
#include <algorithm>

#include "ops.h"

namespace warpgrade {
namespace {

constexpr size_t kMaxInFlight = 1U << 20;

// By lane of the wave, the copies from `first` on, of which each thread has at most one.
class ByThread {
public:
    explicit ByThread(std::span<Copy> copies) : copies_(copies) {}

    Copy& operator()(u32 warp, u32 lane) const {
        const auto key = [](const Copy& each) { return each.warp * kWarp + each.lane; };
        return *std::ranges::lower_bound(copies_, warp * kWarp + lane, {}, key);
    }

    [[nodiscard]] ValueOf words() const {
        return [*this](const Part& part, u32 lane, u32 word) {
            return read<u32>(&(*this)(part.warp, lane).data[word * sizeof(u32)]);
        };
    }

private:
    std::span<Copy> copies_;
};

void fetch(Wave& wave, const Group& group, const Op& op, const Access& access, u32 into, const ByThread& copies) {
    translate(wave, group, op, access, op.sources[1]);
    observe(wave, group.at, op, access);
    trace(wave, group.site(op), access);
    for (const Part& part : wave.parts) {
        for (const u32 lane : LanesOf{part.mask}) {
            std::memcpy(&copies(part.warp, lane).data[into], part.view->storage->data.get() + part.at(lane),
                        access.width());
        }
        const bool looks = wave.machine.memory.tracks_undefined && !part.is_known();
        for (u32 byte = 0; looks && byte < access.width(); ++byte) {
            const Garbage found = read_garbage(wave, group.site(op), part, byte, 1, false);
            for (const u32 lane : LanesOf{found.lanes}) {
                copies(part.warp, lane).undefined[into + byte] = found.bits[lane];
                copies(part.warp, lane).origins[into + byte] = found.origins[lane];
            }
        }
    }
}

bool is_of(const Group& group, const Copy& copy) {
    const auto found = std::ranges::lower_bound(group.warps, copy.warp, {}, &WarpLanes::warp);
    return found != group.warps.end() && found->warp == copy.warp && has(found->mask, copy.lane);
}

// The copies are those of one instruction.
void land(Wave& wave, std::span<Copy> due) {
    const Site site = due[0].site;
    const Access& access = site.op->access;
    wave.parts.clear();
    for (const Copy& each : due) {
        if (wave.parts.empty() || wave.parts.back().warp != each.warp || wave.parts.back().view != each.view) {
            Part& part = wave.parts.emplace_back();
            part.offsets.fill(each.offset);
            place_part(wave, part, *each.view, {each.warp, 0});
            part.pattern = Pattern::kScattered;
            part.is_by_octet = false;
        }
        wave.parts.back().mask |= 1U << each.lane;
        wave.parts.back().offsets[each.lane] = each.offset;
    }
    observe(wave, {site.frame, 0}, *site.op, access);
    trace(wave, site, access, access.count, ByThread(due).words());
    for (const Copy& each : due) {
        Storage& storage = *each.view->storage;
        const size_t at = size_t{wave.place_of[each.warp]} * each.view->stride + each.offset;
        std::memcpy(storage.data.get() + at, each.data.data(), access.width());
        for (u32 byte = 0; storage.known && byte < access.width(); ++byte) {
            if (each.undefined[byte] == 0) {
                storage.mark_defined(at + byte, 1);
            } else {
                storage.mark_undefined(at + byte, 1, each.undefined[byte], each.origins[byte]);
                each.view->shared[wave.place_of[each.warp]].is_known = false;
            }
        }
    }
    wave.charge(due.size(), 400);
    wave.changed();
}

}  // namespace

void start_copy(Wave& wave, const Group& group, const Op& op) {
    const size_t first = wave.copies.size();
    if (first + group.size() > kMaxInFlight) {
        throw Stop(Why::kTooMuchMemory);
    }
    for (const WarpLanes each : group.warps) {
        for (const u32 lane : LanesOf{each.mask}) {
            wave.copies.push_back({group.site(op), nullptr, each.warp, lane, 0, 0, wave.time, {}, {}, {}});
        }
    }
    const ByThread copies(std::span(wave.copies).subspan(first));
    const u32 width = op.access.width();
    wave.use(group, op, op.sources[2], Use::kAddress);
    for (auto& [size, warps] : divide(group, [&](u32 warp, u32 lane) { return wave[op.sources[2]].at(warp, lane); })) {
        const Group part{group.at, std::move(warps)};
        if (size > width) {
            throw Stop(Why::kRefused, group.site(op).number(), Refusal::kInstruction);
        }
        if (size == width) {
            fetch(wave, part, op, op.origin, 0, copies);
        }
        // A copy that ends in zeros reads only the bytes before them.
        for (u32 byte = 0; size < width && byte < size; ++byte) {
            fetch(wave, part, op, {op.origin.flags, op.origin.space, op.origin.displacement + byte}, byte, copies);
        }
    }

    translate(wave, group, op, op.access, op.sources[0]);
    observe(wave, group.at, op, op.access);
    trace(wave, group.site(op), op.access, op.access.count, copies.words());
    for (const Part& part : wave.parts) {
        Storage& storage = *part.view->storage;
        part.view->shared[part.place].is_known = false;
        for (const u32 lane : LanesOf{part.mask}) {
            copies(part.warp, lane).view = part.view;
            copies(part.warp, lane).offset = part.offsets[lane];
            std::memset(storage.data.get() + part.at(lane), wave.machine.memory.poison, width);
            if (storage.known) {
                storage.forget(part.at(lane), width);
            }
        }
    }
}

void commit_copies(Wave& wave, const Group& group) {
    wave.charge(wave.copies.size(), 60);
    for (Copy& each : wave.copies) {
        each.commits += is_of(group, each) ? 1 : 0;
    }
}

// Completes the group's copies that have seen at least this many commits.
void land_copies(Wave& wave, const Group& group, u64 commits) {
    wave.charge(wave.copies.size(), 120);
    const auto stays = [&](const Copy& each) { return each.commits < commits || !is_of(group, each); };
    const auto due = std::ranges::stable_partition(wave.copies, stays);
    for (auto first = due.begin(); first != due.end();) {
        const auto end = std::find_if(first, due.end(), [&](const Copy& each) { return each.began != first->began; });
        land(wave, {first, end});
        first = end;
    }
    wave.copies.erase(due.begin(), due.end());
}

}  // namespace warpgrade
