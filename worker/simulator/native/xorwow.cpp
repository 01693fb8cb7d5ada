// Skipping ahead in cuRAND's default generator, which takes `curand_init` a million instructions a thread under -G.
//
// A step of Marsaglia's xorshift is linear in the 160 bits of its state. So 2^n steps are a matrix, the square of that
// for 2^(n-1).

#include "ops.h"

namespace warpgrade {
namespace {

constexpr u32 kWords = 5;
constexpr u32 kSubsequenceBits = 67;
constexpr u64 kJumpCost = 200;
using State = std::array<u32, kWords>;

State stepped(const State& v) {
    const u32 t = v[0] ^ v[0] >> 2;
    return {v[1], v[2], v[3], v[4], v[4] ^ v[4] << 4 ^ t ^ t << 1};
}

// What each value of each four bits of the state turns into.
class Jump {
public:
    template <class Map>
    explicit Jump(Map map) {
        for (u32 nibble = 0; nibble < images_.size(); ++nibble) {
            for (u32 value = 0; value < 16; ++value) {
                State state{};
                state[nibble / 8] = value << nibble % 8 * 4;
                images_[nibble][value] = map(state);
            }
        }
    }

    State operator()(const State& state) const {
        State sum{};
        for (u32 nibble = 0; nibble < images_.size(); ++nibble) {
            const State& image = images_[nibble][state[nibble / 8] >> nibble % 8 * 4 & 15];
            for (u32 n = 0; n < kWords; ++n) {
                sum[n] ^= image[n];
            }
        }
        return sum;
    }

private:
    std::array<std::array<State, 16>, size_t{8} * kWords> images_{};
};

// By each power of two.
const std::vector<Jump>& jumps() {
    static const std::vector<Jump> all = [] {
        std::vector<Jump> made{Jump(stepped)};
        while (made.size() < kSubsequenceBits + 64) {
            made.push_back(Jump([&half = made.back()](const State& state) { return half(half(state)); }));
        }
        return made;
    }();
    return all;
}

}  // namespace

// Its sources are the state, a count, and whether that is of subsequences. Any garbage in them spoils the new state.
void skip_ahead(Wave& wave, const Group& group, const Op& op) {
    std::vector<State> states;
    std::vector<Garbage> garbage;
    for (const WarpLanes each : group.warps) {
        for (const u32 lane : LanesOf{each.mask}) {
            State& state = states.emplace_back();
            for (u32 n = 0; n < kWords; ++n) {
                state[n] = wave[op.sources[n]].at(each.warp, lane);
            }
            const u32 first = wave[op.sources[kWords + 1]].at(each.warp, lane) != 0 ? kSubsequenceBits : 0;
            for (u64 left = wave[op.sources[kWords]].at(each.warp, lane); left != 0; left &= left - 1) {
                state = jumps()[first + std::countr_zero(left)](state);
                wave.work += kJumpCost;
            }
        }
        for (const Operand source : op.sources) {
            if (const u32 lanes = wave[source].undefined_lanes(each); lanes != 0) {
                Garbage& spoilt = garbage.emplace_back(wave[source].garbage(each.warp));
                spoilt.lanes = lanes;
                spoilt.bits.fill(kAllLanes);
            }
        }
    }
    for (u32 n = 0; n < kWords; ++n) {
        auto next = states.begin();
        wave.set(group, op.targets[n], [&](u32 /*warp*/, u32 /*lane*/) { return (*next++)[n]; });
        wave.garbage = garbage;
        wave.deliver_garbage(wave[op.targets[n]]);
    }
}

}  // namespace warpgrade
