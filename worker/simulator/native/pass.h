// A launch, and one pass over it. See `launch.cpp` for how passes follow one another.
#pragma once

#include <algorithm>

#include "machine.h"

namespace warpgrade {

// How a launch tells which bytes it has touched.
enum class Footprints : u64 { kNone, kBits, kRanges };  // NOLINT(performance-enum-size): it is a word of the launch.

// As `core/device.py` fills it.
struct Launch {
    u64 function;
    std::array<u64, 3> grid, block;
    u64 shared_bytes;
    u64 resident;  // Blocks that the device holds at once.
    u64 work;
    u64 thread_limit;  // Instructions; 0 for none.
    u64 checks_ordering;
    u64 backwards;  // Within one instruction, the last thread reaches memory first.
    u64 profiles;
    u64 os_threads;
    Footprints footprints;
    u64 workspace;  // The address at which the blocks of a cooperative launch meet.

    [[nodiscard]] u64 blocks() const { return grid[0] * grid[1] * grid[2]; }
    [[nodiscard]] u32 block_size() const { return block[0] * block[1] * block[2]; }
};

enum class Mode : u8 {
    kApart,   // A few blocks at a time, which must prove independent of all others.
    kSurvey,  // All resident blocks in step. It collects the cells that may be raced for.
    kTrace,   // The same again, telling Python of the accesses to those cells.
};

// Thrown to give up a pass.
enum class Redo : u8 { kInMoreDetail, kOnOneThread, kInStep };

struct Suspects {
    std::vector<u32> cells;  // 32 to an item.
    u8 cell_shift = 0;
    bool is_observed = false;  // Some thread uses what an atomic or volatile read finds here.
};

struct Survey {
    static constexpr u64 kSamplePages = 32;

    std::unordered_map<u32, Suspects> by_slot;
    u64 suspect_pages = 0;
    std::vector<std::pair<u32, u32>> sample;  // The slot and the number of each of the first.
    u64 longest_thread = 0;
    bool has_children = false;
    // The kernel is a library's own, and its blocks wait for each other. They do so with no fence.
    bool library_hands_over = false;
};

struct Traffic {
    u64 bytes_read = 0;
    Position at;  // Of the store that comes last in the code.
    const Op* store = nullptr;

    void note_store(Position position, const Op* op) {
        if (op != nullptr && (store == nullptr || (position == at ? op > store : position > at))) {
            at = position;
            store = op;
        }
    }
};

// What blocks add up to, whichever threads ran them.
struct Totals {
    u64 work = 0;
    u64 most_instructions = 0;
    u64 longest_thread = 0;
    u64 time = 0;
    std::map<u32, Traffic> traffic;
};

struct Pass {
    Machine& machine;
    const Launch& launch;
    Survey& survey;
    Mode mode;
    const Frame& root;
    // Such as one of `thrust::sort`. Any other instruction than its last may come from an inlined function.
    bool is_library_kernel = std::ranges::any_of(root.routine->blocks, [](const Block& block) {
        return block.end().kind == Kind::kReturn && block.end().author == Author::kLibrary;
    });
    bool is_parallel = false;
    std::atomic<bool> is_given_up = false;
    std::atomic<u64> work = 0;

    // Before anything that depends on the order of blocks, or that Python must hear of.
    void need_step() const {
        if (mode == Mode::kApart) {
            throw Redo{Redo::kInStep};
        }
    }

    // Before a change to what the threads of the host share.
    void need_one_thread() const {
        if (is_parallel) {
            throw Redo{Redo::kOnOneThread};
        }
    }

    [[nodiscard]] bool traces_order() const { return mode == Mode::kTrace && launch.checks_ordering != 0; }
    [[nodiscard]] bool profiles() const { return mode == Mode::kTrace && launch.profiles != 0; }

    [[nodiscard]] u16 number(const Origin& origin) const {
        if (const u16 known = machine.number_of(origin); known != 0) {
            return known;
        }
        need_one_thread();
        return machine.add(origin);
    }
};

// Runs the launch, and leaves its events in the machine.
Totals run_launch(Machine& machine, const Launch& launch);

}  // namespace warpgrade
