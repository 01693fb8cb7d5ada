// Reads what `core/encoding.py` writes.
#include "routine.h"

#include <algorithm>
#include <stdexcept>

#include "simplify.h"

namespace warpgrade {
namespace {

enum class Role : u8 { kTemporary, kKept, kConstant, kSpecial };

void require(bool holds) {
    if (!holds) {
        throw std::invalid_argument("a malformed routine");
    }
}

class Loader {
public:
    explicit Loader(std::span<const u64> words) : words_(words) {}

    std::unique_ptr<Routine> load() {
        routine_->is_maths = next() != 0;
        routine_->is_shuffle = next() != 0;
        routine_->stack_bytes = below(kAllLanes);
        list(operands_, [&] { return declare(); });
        list(routine_->slots, [&] { return below(kAllLanes); });
        list(routine_->parameters, [&] { return passed(); });
        list(routine_->results, [&] { return passed(); });
        list(routine_->unset, [&] {
            const u32 number = below(operands_.size());
            return Unset{kept(number), number, below(65), next() != 0};
        });
        temporaries_ = operands_.size();
        list(routine_->blocks, [&] { return block(); });
        require(words_.empty() && !routine_->blocks.empty());
        for (const Block& each : routine_->blocks) {
            for (const u32 successor : each.successors) {
                require(successor < routine_->blocks.size());
                require(successor > &each - routine_->blocks.data() || each.end().kind == Kind::kBranch);
            }
        }
        return std::move(routine_);
    }

private:
    struct Place {
        const Operand* last = nullptr;  // Its last mention in the block.
        u32 index = 0;
        bool is_taken = false;
    };

    u64 next() {
        require(!words_.empty());
        const u64 word = words_.front();
        words_ = words_.subspan(1);
        return word;
    }

    u32 below(u64 limit) {
        const u64 word = next();
        require(word < limit);
        return word;
    }

    template <class Enum>
    Enum up_to(Enum last) {
        return static_cast<Enum>(below(static_cast<u64>(last) + 1));
    }

    template <class Item, class Read>
    void list(std::vector<Item>& items, Read read_one) {
        const u32 count = below(words_.size());
        items.reserve(count);
        for (u32 n = 0; n < count; ++n) {
            items.push_back(read_one());
        }
    }

    u32& size_of(Pool pool) { return routine_->sizes[static_cast<size_t>(pool)]; }

    // Until its block is read, a temporary's index is its own number.
    Operand declare() {
        const Role role = up_to(Role::kSpecial);
        const bool is_wide = next() != 0;
        const u64 value = next();
        if (role == Role::kConstant) {
            return routine_->add_constant(is_wide, value);
        }
        if (role == Role::kSpecial) {
            require(value < kSpecialRegisters && !is_wide);
            routine_->specials |= 1U << value;
            return {static_cast<u32>(value), Pool::kSpecial, false};
        }
        if (role == Role::kTemporary) {
            return {static_cast<u32>(operands_.size()), is_wide ? Pool::kWideTemporary : Pool::kTemporary, is_wide};
        }
        const Pool pool = is_wide ? Pool::kWideKept : Pool::kKept;
        return {size_of(pool)++, pool, is_wide};
    }

    Operand operand() { return operands_[below(operands_.size())]; }

    Operand kept(u32 number) {
        require(operands_[number].pool >= Pool::kKept);
        return operands_[number];
    }

    Passed passed() {
        const u32 slot = below(kAllLanes);
        return {slot, slot == 0 ? kept(below(operands_.size())) : Operand{}};
    }

    Access access() {
        Access read;
        read.flags = below(kAllLanes);
        read.space = up_to(Space::kGlobal);
        read.displacement = next();
        read.element = below(sizeof(u64) + 1);
        read.count = std::min<u64>(next(), kMaxAccessBytes + 1);
        read.is_signed = next() != 0;
        return read;
    }

    Op op() {
        Op read;
        read.kind = up_to(Kind::kWarp);
        read.step = below(kAllLanes);
        read.author = up_to(Author::kCaller);
        read.use = below(256);
        read.moves = below(kAllLanes);
        const u32 function = below(kAllLanes);
        read.operation = operation_numbered(function);
        read.update = update_numbered(function);
        list(read.targets, [&] { return operand(); });
        list(read.sources, [&] { return operand(); });
        read.terms = below(read.sources.size() + 1);
        const Kind kind = read.kind;
        if (kind == Kind::kLoad || kind == Kind::kStore || kind == Kind::kAtomic || kind == Kind::kCopyStart) {
            read.access = access();
        }
        if (kind == Kind::kSurfaceLoad || kind == Kind::kSurfaceStore) {
            read.access = access();
        }
        if (kind == Kind::kCopyStart) {
            read.origin = access();
        }
        if (kind == Kind::kAtomic) {
            read.shared_update = update_numbered(below(kAllLanes));
        }
        list(read.numbers, [&] { return next(); });
        return read;
    }

    Block block() {
        Block read;
        read.length = below(kAllLanes);
        list(read.successors, [&] { return below(kAllLanes); });
        list(read.live, [&] { return kept(below(operands_.size())); });
        list(read.ops, [&] { return op(); });
        require(!read.ops.empty());
        for (Op& each : read.ops) {
            require((each.kind >= Kind::kBranch) == (&each == &read.end()));
            read.cost += check_op(each, read);
        }
        simplify(*routine_, read, temporaries_);
        for (const Op& each : read.ops) {
            const bool swaps = each.kind == Kind::kAtomic && each.access.is(Access::kExchanges | Access::kCompares);
            read.swap = swaps && read.swap == nullptr ? &each : read.swap;
        }
        place_temporaries(read);
        return read;
    }

    template <class Visit>
    static void each_temporary(Op& op, Visit visit) {
        const auto one = [&](Operand& each) {
            if (each.is_temporary()) {
                visit(each);
            }
        };
        Element& element = op.element;
        for (Op& step : element.steps) {
            std::ranges::for_each(step.sources, one);
            one(step.targets[0]);
        }
        for (Element::Index& index : element.indices) {
            one(index.operand);
        }
        if (element.base) {
            one(*element.base);
        }
        std::ranges::for_each(op.sources, one);
        std::ranges::for_each(op.targets, one);
    }

    // Temporaries take turns in as few registers as can hold them, which then stay in the cache.
    void place_temporaries(Block& block) {
        places_.resize(temporaries_);
        for (Op& op : block.ops) {
            each_temporary(op, [&](const Operand& each) { places_[each.index] = {&each}; });
        }
        std::array<std::vector<u32>, 2> free;
        std::array<u32, 2> used{};
        std::vector<Operand> ended;
        for (Op& op : block.ops) {
            each_temporary(op, [&](Operand& each) {
                Place& place = places_[each.index];
                auto& spare = free[each.is_wide ? 1 : 0];
                if (!std::exchange(place.is_taken, true)) {
                    place.index = spare.empty() ? used[each.is_wide ? 1 : 0]++ : spare.back();
                    spare.resize(spare.empty() ? 0 : spare.size() - 1);
                }
                each.index = place.index;
                size_of(each.pool) = std::max(size_of(each.pool), each.index + 1);
                if (place.last == &each) {
                    ended.push_back(each);
                }
            });
            for (const Operand& each : std::exchange(ended, {})) {
                free[each.is_wide ? 1 : 0].push_back(each.index);
            }
        }
    }

    std::span<const u64> words_;
    std::unique_ptr<Routine> routine_ = std::make_unique<Routine>();
    std::vector<Operand> operands_;
    std::vector<Place> places_;
    u32 temporaries_ = 0;
};

}  // namespace

std::unique_ptr<Routine> load_routine(std::span<const u64> words) { return Loader(words).load(); }

}  // namespace warpgrade
