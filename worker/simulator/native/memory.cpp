#include "memory.h"

#include <algorithm>

#include "events.h"

namespace warpgrade {
namespace {

constexpr u32 kMaxHeapBlocks = 1U << 20;

Storage storage_of(size_t size) {
    Storage storage;
    storage.size = size;
    storage.data = Zeroed<u8>(size);
    return storage;
}

}  // namespace

u32 stride_for(u32 size) {
    const u32 unit = size <= 4 ? 4 : std::min(16U, std::bit_ceil(std::min(size, 16U)));
    return std::max(unit, (size + unit - 1) / unit * unit);
}

void Storage::need_known() {
    if (!known) {
        known = Zeroed<u8>(size);
        std::memset(known.get(), 0xFF, size);
    }
}

void Storage::need_origins() {
    need_known();
    if (!origins) {
        origins = Zeroed<u16>(size);
    }
}

void Storage::forget(size_t start, size_t count) {
    if (count == size && !known) {
        known = Zeroed<u8>(size);
        return;
    }
    need_known();
    std::memset(known.get() + start, 0, count);
    if (origins) {
        std::fill_n(origins.get() + start, count, 0);
    }
}

void Storage::mark_written(size_t start, size_t count) {
    if (count == size) {
        known = {};
        origins = {};
    }
    if (known) {
        std::memset(known.get() + start, 0xFF, count);
    }
    if (origins) {
        std::fill_n(origins.get() + start, count, 0);
    }
}

void Storage::copy(size_t start, const Storage& source, size_t from, size_t count) {
    std::memmove(data.get() + start, source.data.get() + from, count);
    if (!source.known) {
        mark_written(start, count);
        return;
    }
    need_known();
    std::memmove(known.get() + start, source.known.get() + from, count);
    if (source.origins) {
        need_origins();
        std::memmove(origins.get() + start, source.origins.get() + from, count * sizeof(u16));
    } else if (origins) {
        std::fill_n(origins.get() + start, count, 0);
    }
}

bool Storage::is_known(size_t start, size_t count) const {
    if (!known || count == 0) {
        return true;
    }
    const u8* masks = known.get() + start;
    return masks[0] == 0xFF && masks[count - 1] == 0xFF && std::memcmp(masks, masks + 1, count - 1) == 0;
}

u16 Storage::origin_at(size_t start, u32 width) const {
    return origins ? *std::max_element(origins.get() + start, origins.get() + start + width) : 0;
}

void Storage::mark_defined(size_t start, u32 width) {
    if (known) {
        write(known.get() + start, width, ~u64{0});
    }
    if (origins) {
        std::fill_n(origins.get() + start, width, 0);
    }
}

void Storage::mark_undefined(size_t start, u32 width, u64 bits, u16 origin) {
    need_origins();
    write(known.get() + start, width, ~bits);
    std::fill_n(origins.get() + start, width, (bits & ones(8 * width)) != 0 ? origin : 0);
}

Allocation* Memory::find(u32 slot) const {
    const auto found = slots_.find(slot);
    return found == slots_.end() ? nullptr : found->second.get();
}

Allocation& Memory::add(u32 slot, Space space, u64 size, Start start) {
    auto made = std::make_unique<Allocation>();
    made->slot = made->kin = slot;
    made->space = space;
    made->size = size;
    made->start = start;
    const bool has_storage = slot >= kFirstHeapSlot || !made->is_copied();
    if (size > std::min<u64>(max_bytes, kAllLanes) || (has_storage && bytes_ + size > max_bytes) ||
        slots_.contains(slot)) {
        throw Stop(Why::kTooMuchMemory);
    }
    if (has_storage) {
        made->storage = storage_of(size);
        initialise(*made, made->storage, 0, size);
        bytes_ += size;
    }
    return *(slots_[slot] = std::move(made));
}

void Memory::initialise(const Allocation& allocation, Storage& storage, size_t start, size_t count) const {
    if (allocation.start == Start::kZeros) {
        return;
    }
    if (allocation.space != Space::kLocal) {
        std::memset(storage.data.get() + start, poison, count);
    }
    if (tracks_undefined || allocation.start == Start::kUnwritten) {
        storage.forget(start, count);
    }
}

void Memory::release(Allocation& allocation) {
    bytes_ -= allocation.storage.size;
    allocation.storage = {};
    allocation.is_freed = true;
}

void Memory::clear() {
    std::erase_if(slots_, [&](const auto& entry) {
        const Allocation& each = *entry.second;
        const bool stays = each.is_copied() || each.space == Space::kParam;
        bytes_ -= stays ? 0 : each.storage.size;
        return !stays;
    });
    first_made_.clear();
    heap_bytes_ = 0;
    next_heap_slot_ = kFirstHeapSlot;
}

Allocation* Memory::allocate(u64 size, Site site, Space space) {
    if (size > max_heap_bytes - heap_bytes_) {
        return nullptr;
    }
    if (next_heap_slot_ - kFirstHeapSlot == kMaxHeapBlocks) {
        throw Stop(Why::kTooMuchMemory);
    }
    Allocation& block = add(next_heap_slot_, space, size, Start::kUnwrittenIfTracked);
    block.made_at = site;
    block.kin = first_made_.try_emplace(site.number(), block.slot).first->second;
    // Its slot is new in each pass, so it could not learn that it needs more.
    block.detail = block.wanted = {0, true, true};
    heap_bytes_ += size;
    ++next_heap_slot_;
    return &block;
}

void Memory::free(Allocation& allocation) {
    heap_bytes_ -= allocation.size;
    if (allocation.slot >= heap_slot_at_start_) {
        release(allocation);
    } else {
        allocation.is_freed = true;
        freed_.push_back(&allocation);
    }
}

void Memory::discard(Allocation& allocation) {
    heap_bytes_ -= allocation.storage.size;
    release(allocation);
}

Watch& Memory::watch(Allocation& allocation) {
    const std::scoped_lock lock(mutex);
    if (!allocation.watch) {
        allocation.watch = std::make_unique<Watch>();
        allocation.watch->is_saved = Zeroed<std::atomic<bool>>((allocation.size >> kSegmentShift) + 1);
        watched_.push_back(&allocation);
    }
    return *allocation.watch;
}

void Memory::save_segment(Allocation& allocation, size_t segment) {
    const std::scoped_lock lock(mutex);
    Watch& watch = *allocation.watch;
    if (!watch.is_saved[segment] && !(allocation.is_fresh && allocation.start == Start::kUnwritten)) {
        const size_t start = segment << kSegmentShift;
        Storage saved = storage_of(std::min<size_t>(allocation.size - start, size_t{1} << kSegmentShift));
        saved.copy(0, allocation.storage, start, saved.size);
        watch.saved[segment] = std::move(saved);
    }
    watch.was_changed = true;
    watch.is_saved[segment].store(true, std::memory_order_release);
}

void Memory::begin_launch() { heap_slot_at_start_ = next_heap_slot_; }

void Memory::undo_pass() {
    for (Allocation* each : std::exchange(freed_, {})) {
        each->is_freed = false;
        heap_bytes_ += each->size;
    }
    std::erase_if(watched_, [&](const Allocation* each) { return each->slot >= heap_slot_at_start_; });
    for (Allocation* each : watched_) {
        Watch& watch = *each->watch;
        for (size_t start = 0; watch.was_changed && start < each->size; start += size_t{1} << kSegmentShift) {
            const size_t count = std::min<size_t>(each->size - start, size_t{1} << kSegmentShift);
            if (const auto saved = watch.saved.find(start >> kSegmentShift); saved != watch.saved.end()) {
                each->storage.copy(start, saved->second, 0, count);
            } else if (watch.is_saved[start >> kSegmentShift]) {
                initialise(*each, each->storage, start, count);
            }
        }
        auto is_saved = Zeroed<std::atomic<bool>>((each->size >> kSegmentShift) + 1);
        each->watch = std::make_unique<Watch>();
        each->watch->is_saved = std::move(is_saved);
        each->detail = each->wanted;
    }
    for (; next_heap_slot_ > heap_slot_at_start_; --next_heap_slot_) {
        Allocation& block = *find(next_heap_slot_ - 1);
        heap_bytes_ -= block.is_freed ? 0 : block.size;
        bytes_ -= block.storage.size;
        slots_.erase(next_heap_slot_ - 1);
    }
    std::erase_if(first_made_, [&](const auto& entry) { return entry.second >= heap_slot_at_start_; });
}

u64 Memory::end_launch() {
    u64 looked_at = 0;
    for (Allocation* each : std::exchange(watched_, {})) {
        Storage& storage = each->storage;
        if (each->watch->was_changed) {
            each->is_fresh = false;
            looked_at += (storage.known ? storage.size : 0) + (each->watch->saved.size() << kSegmentShift);
            if (storage.is_known(0, storage.size)) {
                storage.known = {};
                storage.origins = {};
            }
        }
        each->watch.reset();
        each->detail = each->wanted = each->is_heap() ? Detail{0, true, true} : Detail{};
    }
    for (Allocation* each : std::exchange(freed_, {})) {
        release(*each);
    }
    return looked_at;
}

}  // namespace warpgrade
