// A decoded function, which is only data. `program/steps.py` and `core/encoding.py` mirror the enumerations.
#pragma once

#include <optional>
#include <span>

#include "register.h"

namespace warpgrade {

enum class Kind : u8 {
    kCompute,
    kLoad,
    kStore,
    kAtomic,
    kFence,
    kClock,
    kActiveMask,
    kTexture,
    kSurfaceAddress,
    kSurfaceLoad,
    kSurfaceStore,
    kSkipAhead,
    kCopyStart,
    kCopyCommit,
    kCopyWait,
    kMatrix,
    kPrint,
    kAssert,
    kMalloc,
    kFree,
    kAlloca,
    kRuntime,
    kTrap,
    kRefuse,
    // The rest end a block.
    kBranch,
    kCall,
    kReturn,
    kExit,
    kBarrier,
    kNamedBarrier,
    kWarp,
};

enum class Space : u8 { kGeneric, kShared, kConst, kParam, kLocal, kGlobal };
enum class Spread : u8 { kAlike, kAnd, kOr, kUnion };
enum class Author : u8 { kStudent, kLibrary, kCaller };
enum class Vote : u8 { kNone, kCount, kAll, kAny };

enum class WarpMode : u8 {
    kSync,
    kUp,
    kDown,
    kButterfly,
    kIndex,
    kAll,
    kAny,
    kUniform,
    kBallot,
    kMatchAny,
    kMatchAll,
    kReduce,
    kConverge,  // The lanes only wait for one another.
};

enum class MatrixStep : u8 { kOrder, kLocate, kPermute, kMultiply };

// What becomes of a value.
constexpr u8 kUsed = 1;
constexpr u8 kDecidesBranch = 2;
constexpr u8 kReturned = 4;

constexpr u32 kSpecialRegisters = 28;
constexpr u32 kMaxAccessBytes = 32;

// A temporary lives within one block, so that any lanes of it may be overwritten. Others are kept in the frame.
enum class Pool : u8 { kConstant, kSpecial, kTemporary, kWideTemporary, kKept, kWideKept, kCount };

struct Operand {
    u32 index;
    Pool pool;
    bool is_wide;

    bool operator==(const Operand&) const = default;
    [[nodiscard]] bool is_temporary() const { return pool == Pool::kTemporary || pool == Pool::kWideTemporary; }
};

// What an instruction says about its access to memory.
struct Access {
    static constexpr u32 kReads = 1, kWrites = 2, kVolatile = 4, kAtomic = 8, kBlockScope = 16, kExchanges = 32,
                         kCompares = 64, kReadOnly = 128;
    u32 flags = 0;
    Space space = Space::kGeneric;
    u64 displacement = 0;
    u32 element = 1;  // Bytes.
    u32 count = 1;    // Elements.
    bool is_signed = false;

    [[nodiscard]] bool is(u32 any) const { return (flags & any) != 0; }
    [[nodiscard]] u32 width() const { return element * count; }
    [[nodiscard]] bool overwrites() const { return is(kExchanges) || !is(kReads); }
};

struct Op;

// An address that is a pointer plus multiples of 32-bit indices, from which an access can find its offsets directly.
struct Element {
    static constexpr size_t kMaxIndices = 3;
    static constexpr u64 kMaxScale = 1U << 24;

    struct Index {
        Operand operand;
        u32 scale;
    };

    // They compute the address itself, and are run only where the direct way fails. Empty for any other address.
    std::vector<Op> steps;
    std::optional<Operand> base;
    u64 offset = 0;
    std::vector<Index> indices;
    bool was_used = false;  // By an earlier access, which told of any undefined bits in it.
};

struct Op {
    const Operation* operation = nullptr;
    Update update = nullptr;
    Update shared_update = nullptr;
    std::vector<Operand> sources;
    std::vector<Operand> targets;
    // The last of the sources, which only explain a bad address.
    u32 terms = 0;
    u32 moves = 0;  // A bit for each source.
    u32 step = 0;   // Python's number for its instruction.
    Kind kind = Kind::kRefuse;
    Author author = Author::kStudent;
    u8 use = 0;
    Access access;
    Access origin;  // Of an asynchronous copy.
    std::vector<u64> numbers;
    Element element;
};

struct Block {
    std::vector<Op> ops;  // The last is its end.
    std::vector<u32> successors;
    std::vector<Operand> live;
    u32 length = 0;  // In instructions.
    u32 cost = 0;
    const Op* swap = nullptr;  // An exchange or a compare-and-swap, with which a lock may be taken.

    [[nodiscard]] const Op& end() const { return ops.back(); }
};

// A parameter or a result: a register, or else a struct in the local memory of a slot.
struct Passed {
    u32 slot;
    Operand operand;
};

// A register that some path reads before it writes it.
struct Unset {
    Operand operand;
    u32 number;
    u32 bits;
    bool is_students;
};

struct Routine {
    u32 id = 0;
    u32 function = 0;
    bool is_maths = false;    // One of libdevice's, whose branches are only its way of computing a result.
    bool is_shuffle = false;  // Its name says so.
    u32 stack_bytes = 0;
    std::array<u32, static_cast<size_t>(Pool::kCount)> sizes{};
    u32 specials = 0;  // A bit for each that it reads.
    Registers constants;
    std::vector<u32> slots;
    std::vector<Passed> parameters, results;
    std::vector<Unset> unset;
    std::vector<Block> blocks;

    [[nodiscard]] u32 size(Pool pool) const { return sizes[static_cast<size_t>(pool)]; }

    Operand add_constant(bool is_wide, u64 value) {
        constants.push_back(std::make_unique<Register>(is_wide, value));
        return {sizes[static_cast<size_t>(Pool::kConstant)]++, Pool::kConstant, is_wide};
    }
};

// Throws std::invalid_argument unless the routine is safe to run.
std::unique_ptr<Routine> load_routine(std::span<const u64> words);

// A step without the operands that its kind needs becomes a refusal, and such an end throws the same. Gives its cost.
u32 check_op(Op& op, const Block& block);
// The same check and cost for a step of `matrices.cpp`.
std::optional<u32> matrix_cost(const Op& op);

}  // namespace warpgrade
