// The device's memory. Each variable lies in the middle of a slot of its own, so no overrun reaches another.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <unordered_map>

#include "frames.h"
#include "slots.h"

namespace warpgrade {

// Bytes, and which of their bits hold a defined value.
struct Storage {
    size_t size = 0;
    Zeroed<u8> data;
    Zeroed<u8> known;     // A mask for each byte; null while all are defined.
    Zeroed<u16> origins;  // For each byte with undefined bits, where they came from; 0 if it was never written.

    void need_known();
    void need_origins();
    // Marks it as never written.
    void forget(size_t start, size_t count);
    void mark_written(size_t start, size_t count);
    void copy(size_t start, const Storage& source, size_t from, size_t count);
    [[nodiscard]] bool is_known(size_t start, size_t count) const;
    [[nodiscard]] u16 origin_at(size_t start, u32 width) const;
    void mark_defined(size_t start, u32 width);
    void mark_undefined(size_t start, u32 width, u64 bits, u16 origin);
};

enum class Start : u8 { kZeros, kUnwritten, kUnwrittenIfTracked };

// How finely an allocation is watched. A pass starts with the least, and starts again if that proves too little.
struct Detail {
    u8 cell_shift = 2;
    bool is_mixed = false;  // It is touched in several ways, so that its reads and updates need cells too.
    bool updates_are_writes = false;
};

// What finished blocks did to 32 cells: a bit for each.
struct Touched {
    std::atomic<u32> written, read, updated;
};

// What one pass knows of an allocation.
struct Watch {
    std::atomic<u8> touches = 0;  // A bit for each kind of `Touch`.
    std::atomic<u32> update_width = 0;
    Zeroed<Touched> touched;
    std::array<Zeroed<std::atomic<u64>>, 4> footprints;  // By `touch_among_grids`: a bit for each byte.
    Zeroed<std::atomic<bool>> is_saved;                  // By segment.
    std::map<size_t, Storage> saved;
    bool was_changed = false;
};

// A shared or local one has no storage here: each resident block or thread gets a copy.
struct Allocation {
    u32 slot = 0;
    Space space = Space::kGlobal;
    u32 size = 0;
    Start start = Start::kZeros;
    bool is_dynamic = false;
    bool is_input = false;
    bool is_freed = false;
    bool is_fresh = true;      // Nothing has been written to it.
    Site made_at;              // By malloc or alloca.
    u32 kin = 0;               // The first slot that was made there, or else its own.
    std::vector<u32> strides;  // Of an array of arrays, from the outermost.
    Storage storage;

    Detail detail, wanted;
    std::unique_ptr<Watch> watch;

    [[nodiscard]] bool is_heap() const { return made_at.frame != nullptr; }
    [[nodiscard]] bool is_copied() const { return !is_heap() && (space == Space::kShared || space == Space::kLocal); }
};

u32 stride_for(u32 size);

class Memory {
public:
    static constexpr u32 kSegmentShift = 16;

    u8 poison = 0;
    bool tracks_undefined = false;
    u64 max_bytes = 0;
    u64 max_heap_bytes = 0;

    [[nodiscard]] Allocation* find(u32 slot) const;
    Allocation& add(u32 slot, Space space, u64 size, Start start);
    void release(Allocation& allocation);
    // Keeps only the descriptions of shared and local variables, and the parameters.
    void clear();
    // Null where the heap is full.
    Allocation* allocate(u64 size, Site site, Space space);
    void free(Allocation& allocation);
    // The same, between launches.
    void discard(Allocation& allocation);
    // Makes part of its storage as it is before any write.
    void initialise(const Allocation& allocation, Storage& storage, size_t start, size_t count) const;

    // A pass can be undone. These two are safe on many threads.
    Watch& watch(Allocation& allocation);
    void save(Allocation& allocation, u32 offset) {
        if (!allocation.watch->is_saved[offset >> kSegmentShift].load(std::memory_order_acquire)) {
            save_segment(allocation, offset >> kSegmentShift);
        }
    }
    void begin_launch();
    void undo_pass();
    // Gives the bytes that it had to look at.
    u64 end_launch();
    [[nodiscard]] const std::vector<Allocation*>& watched() const { return watched_; }

    std::mutex mutex;

private:
    void save_segment(Allocation& allocation, size_t segment);

    std::unordered_map<u32, std::unique_ptr<Allocation>> slots_;
    std::unordered_map<u64, u32> first_made_;
    std::vector<Allocation*> watched_;  // In this launch.
    std::vector<Allocation*> freed_;    // In this pass, of those that were made before it.
    u64 bytes_ = 0, heap_bytes_ = 0;
    u32 next_heap_slot_ = kFirstHeapSlot, heap_slot_at_start_ = kFirstHeapSlot;
};

}  // namespace warpgrade
