// Call paths. Threads are together only when they are at one block by one path.
#pragma once

#include <compare>
#include <map>

#include "routine.h"

namespace warpgrade {

struct Frame {
    u32 id = 0;
    const Routine* routine = nullptr;
    const Frame* caller = nullptr;
    u32 call_block = 0;
    u32 depth = 0;
    bool is_recursive = false;
    u32 first_kept = 0;  // Its registers follow its caller's.
    u32 first_wide_kept = 0;
    u64 stack_bytes = 0;
    u8 returned_use = 0;  // What the callers make of its result.
    bool is_called_by_library = false;
    const Routine* outermost_library = nullptr;
    // By the block of the call.
    mutable std::vector<std::vector<const Frame*>> callees;

    [[nodiscard]] const Block& block(u32 number) const { return routine->blocks[number]; }
    [[nodiscard]] const Op& call() const { return caller->block(call_block).end(); }
    [[nodiscard]] u32 resume() const { return caller->block(call_block).successors[0]; }
};

// An instruction, reached by one call path.
struct Site {
    const Frame* frame = nullptr;
    const Op* op = nullptr;

    bool operator==(const Site&) const = default;

    // As Python is told it; 0 for none.
    [[nodiscard]] u64 number() const { return frame != nullptr ? u64{frame->id + 1} << 32 | op->step : 0; }

    // Of the instruction's result, followed into the callers that it is returned to.
    [[nodiscard]] u8 use() const { return op->use | ((op->use & kReturned) != 0 ? frame->returned_use : 0); }

    [[nodiscard]] bool in_library() const {
        return op->author == Author::kCaller ? frame->is_called_by_library : op->author == Author::kLibrary;
    }

    // A library's algorithm knows which values to discard. Its bare shuffle hands the value to the student.
    [[nodiscard]] bool is_inside_an_algorithm() const {
        return in_library() &&
               !(frame->outermost_library != nullptr ? frame->outermost_library : frame->routine)->is_shuffle;
    }
};

// A block of a frame. A callee's blocks sort between the caller's block of the call and the next.
struct Position {
    const Frame* frame = nullptr;
    u32 block = 0;

    bool operator==(const Position&) const = default;

    std::strong_ordering operator<=>(Position other) const {
        Position mine = *this;
        u32 my_callee = 0;
        u32 their_callee = 0;
        while (mine.frame != other.frame) {
            const bool is_deeper = mine.frame->depth >= other.frame->depth;
            Position& deeper = is_deeper ? mine : other;
            (is_deeper ? my_callee : their_callee) = deeper.frame->routine->function + 1;
            deeper = {deeper.frame->caller, deeper.frame->call_block};
        }
        return mine.block != other.block ? mine.block <=> other.block : my_callee <=> their_callee;
    }

    [[nodiscard]] const Block& code() const { return frame->block(block); }
    [[nodiscard]] Site end() const { return {frame, &code().end()}; }
};

// Threads that are at the same place, and so run each instruction together.
struct Group {
    Position at;
    Warps warps;
    u32 ran = 0;            // Instructions since it was last put down.
    bool is_alone = false;  // No other thread is alive.
    bool is_whole = false;  // It has every living lane of its warps.

    [[nodiscard]] u32 size() const {
        u32 lanes = 0;
        for (const WarpLanes each : warps) {
            lanes += std::popcount(each.mask);
        }
        return lanes;
    }

    [[nodiscard]] Site site(const Op& op) const { return {at.frame, &op}; }
};

// Divides the group by a value of each lane's, in the order of the values.
template <class Value>
std::map<u64, Warps> divide(const Group& group, Value value_of) {
    std::map<u64, Warps> parts;
    for (const WarpLanes each : group.warps) {
        for (const u32 lane : LanesOf{each.mask}) {
            Warps& part = parts[value_of(each.warp, lane)];
            if (part.empty() || part.back().warp != each.warp) {
                part.push_back({each.warp, 0});
            }
            part.back().mask |= 1U << lane;
        }
    }
    return parts;
}

}  // namespace warpgrade
