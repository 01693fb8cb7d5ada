// The simulated device: what lasts from one launch to the next.
#pragma once

#include <deque>
#include <tuple>

#include "events.h"
#include "memory.h"
#include "texture.h"

namespace warpgrade {

// What the core asks of Python. A negative answer ends the launch.
struct Host {
    // Loads a function for this depth of recursion, and gives the routine's id.
    s64 (*decode)(u32 function, u32 depth);
    // Adds the variable in this slot, if there is one.
    s64 (*place)(u32 slot);
    // Formats one thread's printf, and gives the count of its arguments.
    s64 (*print)(u64 format, u64 arguments);
    // Answers one thread's call of the device runtime, in place of its first two words. Says whether the grid has
    // children that may run beside it.
    s64 (*serve)(u64* words, u64 count);
};

struct Limits {
    u64 memory_bytes, heap_bytes, stack_bytes, recursion, printed_bytes;
    u64 functions;
};

enum class OriginKind : u8 { kVariable, kLocalMemory, kEndedVariable, kMemory, kAbsentLane, kReset };

// Where an undefined value came from.
struct Origin {
    OriginKind kind;
    u64 site;
    u32 subject;  // A slot, or the number of a register.
    auto operator<=>(const Origin&) const = default;
};

class Wave;

struct Machine {
    Host host{};
    Limits limits{};
    Memory memory;
    std::unordered_map<u64, Texture> textures;  // By handle, and surfaces too.
    std::vector<std::unique_ptr<Routine>> routines;
    std::deque<Frame> frames;
    std::vector<Origin> origins{Origin{}};
    Events events;

    // While Python formats a printf.
    struct Printing {
        Wave* wave;
        Site site;
        WarpLanes thread;
        std::vector<Stop> faults;
    }* printing = nullptr;
    std::string printed;
    Site calling;  // Of the device runtime, while Python answers.

    void reset();
    const Frame& root(u32 function);
    // Makes the frame for a call. Null where the recursion is too deep.
    const Frame* call(const Frame& caller, u32 block, u32 function);
    // 0 if it has none yet.
    [[nodiscard]] u16 number_of(const Origin& origin) const;
    u16 add(const Origin& origin);

private:
    Frame& add_frame(u32 function, u32 depth, Site from);

    std::map<std::pair<u32, u32>, const Routine*> decoded_;
    std::map<u32, const Frame*> roots_;
    std::map<Origin, u16> numbers_;
};

}  // namespace warpgrade
