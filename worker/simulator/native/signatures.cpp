// The operands that each kind of op takes, and its cost. The interpreter relies on these and checks nothing again.
#include <algorithm>
#include <stdexcept>

#include "routine.h"
#include "texture.h"

namespace warpgrade {
namespace {

using OperandSpan = std::span<const Operand>;

// A letter for each operand: `n` for a narrow one, `w` for a wide one and `?` for either.
bool fit(OperandSpan operands, std::string_view widths) {
    return std::ranges::equal(operands, widths,
                              [](Operand each, char width) { return width == '?' || each.is_wide == (width == 'w'); });
}

char letter(u32 bits) { return bits == 64 ? 'w' : 'n'; }

std::string address(const Access& access) { return access.space == Space::kShared ? "n" : "w"; }

std::string elements(const Access& access, size_t count) {
    std::string widths(count, letter(8 * access.element));
    return widths;
}

bool computes(const Op& op, OperandSpan sources) {
    if (op.operation == nullptr || op.numbers.size() != 1 || op.numbers[0] > static_cast<u64>(Spread::kUnion)) {
        return false;
    }
    std::string widths;
    for (u32 n = 0; n < op.operation->source_count; ++n) {
        widths += letter(op.operation->source_bits[n]);
    }
    return fit(sources, widths) && fit(op.targets, std::string(1, letter(op.operation->target_bits)));
}

// Its numbers are the callee plus one, or 0 for the last source; the count of arguments; and then for each argument
// and result its slot, or 0 for the next register.
bool calls(const Op& op, OperandSpan sources) {
    const auto& numbers = op.numbers;
    if (numbers.size() < 2 || numbers[1] > numbers.size() - 2) {
        return false;
    }
    const auto results = numbers.begin() + 2 + static_cast<s64>(numbers[1]);
    const size_t is_indirect = numbers[0] == 0 ? 1 : 0;
    return std::count(numbers.begin() + 2, results, 0) + is_indirect == sources.size() &&
           static_cast<size_t>(std::count(results, numbers.end(), 0)) == op.targets.size();
}

// Its numbers are its mode, and one that it shares with the operations that it meets.
bool meets(const Op& op, OperandSpan sources) {
    if (op.numbers.size() != 2 || op.numbers[0] > static_cast<u64>(WarpMode::kConverge)) {
        return false;
    }
    const auto mode = static_cast<WarpMode>(op.numbers[0]);
    if (mode == WarpMode::kSync || mode == WarpMode::kConverge) {
        return fit(sources, "n") && op.targets.empty();
    }
    return fit(sources, mode <= WarpMode::kIndex ? "nnnn" : "n?") && (fit(op.targets, "n") || fit(op.targets, "nn")) &&
           (mode != WarpMode::kReduce || op.update != nullptr);
}

// `fetches.cpp` says what its numbers are.
bool fetches(const Op& op, OperandSpan sources) {
    constexpr std::array<std::string_view, 4> kSources{"wnnnn", "wnnnnn", "wnnnnnnnnnn", "wnnnn"};
    const auto& numbers = op.numbers;
    return numbers.size() == 4 && numbers[0] <= static_cast<u64>(Geometry::kLayeredCubes) &&
           numbers[2] < kSources.size() && numbers[3] < 4 && fit(sources, kSources[numbers[2]]) &&
           fit(op.targets, "nnnn") &&
           (numbers[2] != static_cast<u64>(Fetch::kGather) || numbers[0] == static_cast<u64>(Geometry::kPlane));
}

bool updates(const Op& op, OperandSpan sources) {
    const Access& access = op.access;
    const bool has_operands =
        fit(sources, address(access) + elements(access, 1)) || fit(sources, address(access) + elements(access, 2));
    return has_operands && access.count == 1 && op.update != nullptr && op.shared_update != nullptr &&
           op.numbers.size() == 1 && (op.targets.empty() || fit(op.targets, elements(access, 1)));
}

bool has_operands(const Op& op, const Block& block) {
    const OperandSpan sources = OperandSpan(op.sources).first(op.sources.size() - op.terms);
    const Access& access = op.access;
    const auto is = [&](std::string_view targets, std::string_view from, size_t numbers) {
        return fit(op.targets, targets) && fit(sources, from) && op.numbers.size() == numbers;
    };
    for (const Access& each : {access, op.origin}) {
        if (!std::has_single_bit(each.width()) || each.width() > kMaxAccessBytes) {
            return false;
        }
    }
    if (op.terms != 0 && op.kind != Kind::kLoad && op.kind != Kind::kStore && op.kind != Kind::kAtomic) {
        return false;
    }
    switch (op.kind) {
        case Kind::kCompute:
            return computes(op, sources);
        case Kind::kLoad:
        case Kind::kSurfaceLoad:
            return is(elements(access, access.count), address(access), 0) && !access.is(Access::kWrites);
        case Kind::kStore:
        case Kind::kSurfaceStore:
            return is("", address(access) + elements(access, access.count), 0) && access.is(Access::kWrites);
        case Kind::kAtomic:
            return updates(op, sources);
        case Kind::kFence:
            return is("", "", 2);
        case Kind::kClock:
            return is("w", "", 0);
        case Kind::kActiveMask:
            return is("n", "", 0);
        case Kind::kTexture:
            return fetches(op, sources);
        case Kind::kSurfaceAddress:
            return is("w", "wnnn", 3) && op.numbers[0] <= static_cast<u64>(Geometry::kLayeredCubes) &&
                   std::has_single_bit(op.numbers[1]) && op.numbers[1] <= kMaxAccessBytes;
        case Kind::kSkipAhead:
            return is("nnnnn", "nnnnnwn", 0);
        case Kind::kCopyStart:
            return is("", address(access) + address(op.origin) + "n", 0) && access.space == Space::kShared &&
                   access.element == sizeof(u32) && op.origin.width() == access.width();
        case Kind::kCopyWait:
            return is("", "", 1);
        case Kind::kMatrix:
            return matrix_cost(op).has_value();
        case Kind::kPrint:
            return is("n", "??", 0) || is("", "??", 0);
        case Kind::kAssert:
        case Kind::kFree:
            return !sources.empty() && op.targets.empty();
        case Kind::kMalloc:
        case Kind::kAlloca:
            return is("w", "?", 0);
        case Kind::kRuntime:
            return op.targets.size() == 1 || op.targets.size() == 2;
        case Kind::kBranch:
            return !block.successors.empty() &&
                   (is("", "", 1) || (is("", "n", 1) && (op.numbers[0] != 0 || block.successors.size() > 1)));
        case Kind::kCall:
            return calls(op, sources);
        case Kind::kBarrier:
            return (is("", "", 1) && op.numbers[0] == 0) || is("n", "n", 1);
        case Kind::kNamedBarrier:
            return is("", "nn", 1);
        case Kind::kWarp:
            return meets(op, sources);
        default:
            return true;
    }
}

u32 cost(const Op& op) {
    switch (op.kind) {
        case Kind::kCompute:
            return op.operation->cost;
        case Kind::kLoad:
        case Kind::kStore:
            return (op.access.space == Space::kParam ? 1 : 8) + (op.kind == Kind::kLoad ? 4 : 16) * op.access.count;
        case Kind::kBranch:
        case Kind::kReturn:
        case Kind::kExit:
            return 2;
        case Kind::kCall:
            return 4 + 2 * op.numbers.size();
        case Kind::kBarrier:
        case Kind::kFence:
        case Kind::kActiveMask:
            return 6;
        case Kind::kMatrix:
            return matrix_cost(op).value_or(0);
        case Kind::kWarp:
        case Kind::kAtomic:
        case Kind::kClock:
        case Kind::kSurfaceLoad:
        case Kind::kSurfaceStore:
            return 80;
        default:
            return 400;
    }
}

}  // namespace

u32 check_op(Op& op, const Block& block) {
    const bool goes_on = op.kind == Kind::kCall || op.kind >= Kind::kBarrier;
    const auto is_written = [](Operand each) { return each.pool >= Pool::kTemporary; };
    const auto is_temporary = [](Operand each) { return each.is_temporary(); };
    // Other threads run before a wait or a call is over, and use the same temporaries.
    const bool keeps = std::ranges::none_of(op.targets, is_temporary) && std::ranges::none_of(op.sources, is_temporary);
    if (!has_operands(op, block) || !std::ranges::all_of(op.targets, is_written) ||
        (goes_on && (block.successors.size() != 1 || !keeps))) {
        if (op.kind >= Kind::kBranch) {
            throw std::invalid_argument("a block with a malformed end");
        }
        op.kind = Kind::kRefuse;
        op.sources.clear();
        op.targets.clear();
        op.terms = 0;
    }
    return cost(op);
}

}  // namespace warpgrade
