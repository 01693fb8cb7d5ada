// Which bytes a launch reads, writes and touches atomically. Races between streams and grids are found from these.
#include <algorithm>

#include "ops.h"

namespace warpgrade {
namespace {

constexpr u32 kWordBits = 64;
// As in `dynamic/ranges.py`, after the kinds of `Touch`.
constexpr u64 kPoll = 3;
constexpr u64 kChange = 4;
constexpr u32 kWayShift = 61;

size_t words_for(u32 bytes) { return bytes / kWordBits + 1; }

void mark(std::atomic<u64>* words, u64 start, u64 bytes) {
    while (bytes != 0) {
        const u64 here = std::min(bytes, kWordBits - start % kWordBits);
        const u64 bits = ones(here) << start % kWordBits;
        if (std::atomic<u64>& word = words[start / kWordBits]; (word.load(std::memory_order_relaxed) & bits) != bits) {
            word.fetch_or(bits, std::memory_order_relaxed);
        }
        start += here;
        bytes -= here;
    }
}

// Of these bytes, from `start` on, those that the launch has given another value.
u64 changed_among(const Allocation& allocation, size_t start, u64 bytes) {
    const auto saved = allocation.watch->saved.find(start >> Memory::kSegmentShift);
    if (saved == allocation.watch->saved.end() || allocation.is_freed) {
        return bytes;
    }
    const u8* before = saved->second.data.get() + (start & ones(Memory::kSegmentShift));
    const u8* after = allocation.storage.data.get() + start;
    u64 changed = 0;
    for (u32 byte = 0; byte < static_cast<u32>(std::bit_width(bytes)); ++byte) {
        changed |= static_cast<u64>(before[byte] != after[byte]) << byte;
    }
    return bytes & changed;
}

void add_ranges(std::vector<u64>& ranges, const Allocation& allocation, u64 way) {
    const auto& words = allocation.watch->footprints[way == kChange ? static_cast<size_t>(Touch::kWrite) : way];
    const u64 base = way << kWayShift | address_of(allocation.slot);
    for (size_t word = 0, end = words ? words_for(allocation.size) : 0; word < end; ++word) {
        u64 bytes = words[word].load(std::memory_order_relaxed);
        bytes = way == kChange && bytes != 0 ? changed_among(allocation, word * kWordBits, bytes) : bytes;
        while (bytes != 0) {
            const u32 first = std::countr_zero(bytes);
            const u32 length = std::countr_one(bytes >> first);
            const u64 start = base + word * kWordBits + first;
            if (ranges.empty() || ranges.back() != start) {
                ranges.insert(ranges.end(), {start, start});
            }
            ranges.back() += length;
            bytes &= ~(ones(length) << first);
        }
    }
}

void tell_ranges(Machine& machine) {
    std::vector<const Allocation*> by_address(machine.memory.watched().begin(), machine.memory.watched().end());
    std::ranges::sort(by_address, {}, [](const Allocation* each) { return address_of(each->slot); });
    std::vector<u64> ranges;
    for (u64 way = 0; way <= kChange; ++way) {
        for (const Allocation* each : by_address) {
            add_ranges(ranges, *each, way);
        }
    }
    machine.events.begin(Event::kRanges);
    machine.events.add_all(ranges);
}

}  // namespace

u64 touch_among_grids(const Access& access) {
    if (!access.is(Access::kWrites)) {
        return access.is(Access::kAtomic | Access::kVolatile) ? kPoll : static_cast<u64>(Touch::kRead);
    }
    return static_cast<u64>(access.is(Access::kAtomic) ? Touch::kUpdate : Touch::kWrite);
}

void note_footprint(Wave& wave, std::span<const Part> parts, const Access& access) {
    View& view = *parts[0].view;
    const Touch touch = !access.is(Access::kWrites) ? Touch::kRead : Touch::kWrite;
    const size_t kind = wave.launch.footprints == Footprints::kRanges
                            ? touch_among_grids(access)
                            : static_cast<size_t>(access.is(Access::kAtomic) ? Touch::kUpdate : touch);
    if (view.footprints[kind] == nullptr) {
        const std::scoped_lock lock(wave.machine.memory.mutex);
        if (!view.watch->footprints[kind]) {
            view.watch->footprints[kind] = Zeroed<std::atomic<u64>>(words_for(view.size));
        }
        view.footprints[kind] = view.watch->footprints[kind].get();
    }
    for (const Part& part : parts) {
        if (part.is(Pattern::kContiguous)) {
            each_run(part.mask, [&](u32 lane, u64 length) {
                mark(view.footprints[kind], part.offsets[lane], length * access.width());
            });
        } else {
            for (const u32 lane : LanesOf{part.mask}) {
                mark(view.footprints[kind], part.offsets[lane], access.width());
            }
        }
    }
}

void tell_footprints(Machine& machine, const Launch& launch) {
    if (launch.footprints == Footprints::kRanges) {
        return tell_ranges(machine);
    }
    for (const Allocation* each : machine.memory.watched()) {
        for (size_t kind = 0; kind < each->watch->footprints.size(); ++kind) {
            const auto& words = each->watch->footprints[kind];
            size_t first = 0;
            size_t end = words ? words_for(each->size) : 0;
            while (first < end && words[first] == 0) {
                ++first;
            }
            while (first < end && words[end - 1] == 0) {
                --end;
            }
            if (first < end) {
                machine.events.begin(Event::kFootprint, each->slot, kind, first * kWordBits);
            }
            for (; first < end; ++first) {
                machine.events.add(words[first].load());
            }
        }
    }
}

}  // namespace warpgrade
