// Who hears of an access to shared or global memory: the shadow, the counts, and in a trace Python.
#include <algorithm>

#include "ops.h"

namespace warpgrade {
namespace {

bool is_strong(const Access& access) { return access.is(Access::kVolatile | Access::kAtomic); }

// An input is read a great deal, and writing one is an error in itself.
bool is_plain_input(const View& view, const Access& access) {
    return view.allocation->is_input && !view.has_stores && !access.is(Access::kWrites);
}

bool is_librarys_own(const Wave& wave, Site site) { return wave.pass.is_library_kernel && site.in_library(); }

// A library's kernel is trusted with its shared memory. Its global memory is checked where it can be, since the caller
// may have given it ranges that overlap.
bool is_trusted(const Wave& wave, Site site, const View& view) {
    return (view.space == Space::kShared || wave.pass.survey.library_hands_over) && is_librarys_own(wave, site);
}

u32 traced_lanes(const Wave& wave, Site site, const Part& part, const Access& access) {
    const Suspects* suspects = part.view->suspects;
    if (wave.pass.profiles()) {
        return part.mask;
    }
    if (suspects == nullptr || is_plain_input(*part.view, access) || is_trusted(wave, site, *part.view)) {
        return 0;
    }
    if (suspects->is_observed && is_strong(access)) {
        return part.mask;
    }
    u32 lanes = 0;
    for (const u32 lane : LanesOf{suspects->cells.empty() ? 0 : part.mask}) {
        const u32 first = part.offsets[lane] >> suspects->cell_shift;
        const u32 cells = ones(std::max(access.width() >> suspects->cell_shift, 1U)) << first % kWarp;
        lanes |= (suspects->cells[first / kWarp] & cells) != 0 ? 1U << lane : 0;
    }
    return lanes;
}

void note_poll(Wave& wave, Site site, const View& view) {
    wave.has_polled = true;
    if (view.space == Space::kGlobal) {
        wave.pass.need_step();
        wave.has_polled_global = true;
        if (is_librarys_own(wave, site) && !std::exchange(wave.pass.survey.library_hands_over, true)) {
            throw Redo{Redo::kInMoreDetail};
        }
    }
    if (wave.pass.mode == Mode::kSurvey) {
        wave.pass.survey.by_slot[view.allocation->slot].is_observed = true;
    }
}

OriginKind origin_kind(const View& view, const Frame* frame) {
    if (!view.is_per_thread()) {
        return OriginKind::kMemory;
    }
    for (; frame != nullptr; frame = frame->caller) {
        if (std::ranges::count(frame->routine->slots, view.allocation->slot) != 0) {
            return OriginKind::kLocalMemory;
        }
    }
    return OriginKind::kEndedVariable;
}

}  // namespace

void observe(Wave& wave, Position at, const Op& op, const Access& access) {
    const Site site{at.frame, &op};
    const bool writes = access.is(Access::kWrites);
    const bool reads = access.is(Access::kReads);
    const bool polls = reads && is_strong(access) && (site.use() & kUsed) != 0;
    ++wave.time;
    const std::span<const Part> parts = wave.parts;
    for (size_t first = 0, end = 0; first < parts.size(); first = end) {
        View& view = *parts[first].view;
        u32 lanes = 0;
        for (; end < parts.size() && parts[end].view == &view; ++end) {
            lanes += std::popcount(parts[end].mask);
        }
        const bool outlasts_launch = view.space == Space::kGlobal || view.space == Space::kConst;
        const Footprints footprints = wave.launch.footprints;
        if (outlasts_launch &&
            (footprints == Footprints::kRanges || (footprints == Footprints::kBits && !view.allocation->is_heap()))) {
            note_footprint(wave, parts.subspan(first, end - first), access);
        }
        if (!view.is_watched()) {
            continue;
        }
        if (view.space == Space::kGlobal && wave.pass.traces_order() && wave.pass.survey.has_children) {
            note_history(wave, site, parts.subspan(first, end - first), access);
        }
        view.has_stores |= writes;
        view.traffic.note_store(at, writes ? &op : nullptr);
        view.traffic.bytes_read += reads ? u64{lanes} * access.width() : 0;
        if (polls) {
            note_poll(wave, site, view);
        }
        if (wave.shadow && !is_trusted(wave, site, view)) {
            wave.shadow->touch(parts.subspan(first, end - first), access);
        }
        for (size_t n = first; writes && !wave.last_store.empty() && n < end; ++n) {
            u64* times = &wave.last_store[size_t{parts[n].warp} * kWarp];
            for (u32 lane = 0; lane < kWarp; ++lane) {
                times[lane] = (parts[n].mask & kLaneBits[lane]) != 0 ? wave.time : times[lane];
            }
        }
    }
}

// One event for each allocation, with a row for each thread.
void trace(Wave& wave, Site site, const Access& access, u32 columns, const ValueOf& value_of) {
    if (wave.pass.mode != Mode::kTrace) {
        return;
    }
    std::vector<std::pair<const Part*, u32>> traced;
    for (const Part& part : wave.parts) {
        if (const u32 lanes = part.view->is_watched() ? traced_lanes(wave, site, part, access) : 0; lanes != 0) {
            traced.emplace_back(&part, lanes);
        }
    }
    std::ranges::stable_sort(traced, {}, [](const auto& each) { return each.first->view->allocation->slot; });
    Events& events = wave.machine.events;
    const View* view = nullptr;
    for (const auto& [part, lanes] : traced) {
        if (const View* last = std::exchange(view, part->view); last != view) {
            wave.pay_for_trace();
            wave.time += last != nullptr ? 1 : 0;
            const Allocation& allocation = *view->allocation;
            events.begin(Event::kAccess, wave.time, site.number(), site.op->kind, allocation.slot, allocation.kin,
                         view->size, access.flags, access.element, access.width(), columns);
        }
        for (const u32 lane : LanesOf{lanes}) {
            events.add(wave.thread(part->warp, lane), part->offsets[lane]);
            for (u32 column = 0; column < columns; ++column) {
                events.add(value_of(*part, lane, column));
            }
        }
    }
}

bool is_read_unseen(Wave& wave, const Part& part, const Access& access) {
    const View& view = *part.view;
    if (!view.is_watched()) {
        return true;
    }
    return !is_strong(access) && wave.pass.mode != Mode::kTrace && (!wave.shadow || !view.detail.is_mixed);
}

Garbage read_garbage(Wave& wave, Site site, const Part& part, u32 offset, u32 width, bool tells) {
    const View& view = *part.view;
    Garbage found{.warp = part.warp};
    u32 unwritten = 0;
    u32 whole = 0;
    for (const u32 lane : LanesOf{part.mask}) {
        const size_t at = part.at(lane) + offset;
        const u64 bits = ~read(view.storage->known.get() + at, width) & ones(8 * width);
        if (bits != 0) {
            found.set(lane, bits, view.storage->origin_at(at, width));
            unwritten |= found.origins[lane] == 0 ? 1U << lane : 0;
            whole |= found.origins[lane] == 0 && bits == ones(8 * width) ? 1U << lane : 0;
        }
    }
    wave.work += found.lanes != 0 ? 60 * kWarp : 0;
    if (unwritten == 0) {
        return found;
    }
    // A library reads garbage in order to cancel it, and makes a narrow atomic out of the word that holds it.
    if (site.in_library() && (whole == 0 || (view.space != Space::kGlobal && site.op->kind == Kind::kLoad))) {
        found.lanes &= ~unwritten;
        return found;
    }
    const u16 origin = wave.pass.number({origin_kind(view, site.frame), site.number(), view.allocation->kin});
    for (const u32 lane : LanesOf{unwritten}) {
        found.origins[lane] = origin;
    }
    if (tells && whole != 0 && view.is_watched()) {
        wave.pass.need_step();
        if (wave.unwritten_reads.insert(origin).second) {
            wave.machine.events.begin(Event::kUnwrittenRead, wave.time, site.number(), origin, view.allocation->kin,
                                      view.size, site.op->access.width(), wave.thread(part.warp, lowest(whole)),
                                      part.offsets[lowest(whole)]);
        }
    }
    return found;
}

}  // namespace warpgrade
