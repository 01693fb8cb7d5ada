// Fetches from textures, and accesses to surfaces. Each texel is read or written as any other global memory is.
#include <algorithm>

#include "ops.h"

namespace warpgrade {
namespace {

enum class Boundary : u8 { kTrap, kClamp, kZero };

constexpr u64 kTapCost = u64{120} * kWarp;

// One thread's operands: the handle, x, y, z and the layer, and then a level or two gradients.
class Given {
public:
    Given(const Wave& wave, const Op& op, u32 warp, u32 lane) : wave_(wave), op_(op), warp_(warp), lane_(lane) {}

    [[nodiscard]] u64 word(size_t n) const { return wave_[op_.sources[n]].at(warp_, lane_); }
    [[nodiscard]] float real(size_t n) const { return std::bit_cast<float>(static_cast<u32>(word(n))); }
    [[nodiscard]] Point point(size_t first) const { return {real(first), real(first + 1), real(first + 2)}; }

    [[nodiscard]] Stop misuse(Site site) const {
        return Stop(Why::kBadFetch, site.number(), wave_.thread(warp_, lane_), word(0), word(1), word(2), word(3));
    }

    // An op's first number is the geometry that it is for.
    [[nodiscard]] const Texture& object(Site site, bool is_surface) const {
        const auto found = wave_.machine.textures.find(word(0));
        if (found == wave_.machine.textures.end() || found->second.is_surface != is_surface ||
            !found->second.suits(static_cast<Geometry>(op_.numbers[0]))) {
            throw misuse(site);
        }
        return found->second;
    }

private:
    const Wave& wave_;
    const Op& op_;
    u32 warp_, lane_;
};

// One warp's fetch. The op's numbers after the geometry are the kind of its result, its `Fetch`, and what it gathers.
class WarpFetch {
public:
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the taps that are used get written.
    WarpFetch(Wave& wave, const Group& group, const Op& op, WarpLanes lanes)
        : wave_(wave), group_(group), op_(op), lanes_(lanes), kind_(static_cast<Fetch>(op.numbers[2])) {}

    void run(std::vector<Texel>& results, std::array<std::vector<Garbage>, 4>& garbage) {
        u32 most = 0;
        for (const u32 lane : LanesOf{lanes_.mask}) {
            choose(lane);
            most = std::max(most, taps_[lane].count);
        }
        for (u32 tap = 0; tap < most; ++tap) {
            wave_.work += kTapCost;
            u32 left = 0;
            for (const u32 lane : LanesOf{lanes_.mask}) {
                left |= tap < taps_[lane].count && taps_[lane].all[tap].address != 0 ? 1U << lane : 0;
            }
            while (left != 0) {
                left &= ~read(tap, left, garbage);
            }
        }
        for (const u32 lane : LanesOf{lanes_.mask}) {
            Texel& result = results.emplace_back();
            for (u32 n = 0; n < result.size(); ++n) {
                result[n] = kind_ == Fetch::kGather ? textures_[lane]->converted(taps_[lane].all[n], op_.numbers[3])
                                                    : textures_[lane]->blended(taps_[lane], n);
            }
        }
    }

private:
    void choose(u32 lane) {
        const Given given(wave_, op_, lanes_.warp, lane);
        const Texture& texture = given.object(group_.site(op_), false);
        if ((texture.fetched_as() == Channel::kFloat) != (op_.numbers[1] == static_cast<u64>(Channel::kFloat))) {
            throw given.misuse(group_.site(op_));
        }
        textures_[lane] = &texture;
        Taps& taps = taps_[lane];
        taps.count = 0;
        if (texture.geometry == Geometry::kLinear) {
            texture.index(taps, static_cast<s32>(given.word(1)));
        } else if (kind_ == Fetch::kGather) {
            texture.gather(taps, given.point(1));
        } else {
            std::optional<float> level;
            if (kind_ != Fetch::kPlain) {
                level = kind_ == Fetch::kLevel ? given.real(5) : texture.level_for(given.point(5), given.point(8));
            }
            texture.sample(taps, given.point(1), given.word(4), level);
        }
    }

    // Reads this tap for those of the lanes that have the first one's texture, and gives their mask.
    u32 read(u32 tap, u32 among, std::array<std::vector<Garbage>, 4>& garbage) {
        const Site site = group_.site(op_);
        const Texture& texture = *textures_[lowest(among)];
        const Access access{.flags = Access::kReads | Access::kReadOnly,
                            .space = Space::kGlobal,
                            .element = texture.channel_bytes,
                            .count = texture.channels};
        std::array<u64, kWarp> addresses{};
        u32 mask = 0;
        for (const u32 lane : LanesOf{among}) {
            addresses[lane] = taps_[lane].all[tap].address;
            mask |= textures_[lane] == &texture ? 1U << lane : 0;
        }
        translate_warp(wave_, site, {lanes_.warp, mask}, access, addresses);
        observe(wave_, group_.at, op_, access);
        if (!wave_.pass.profiles()) {
            trace(wave_, site, access);
        }
        for (const Part& part : wave_.parts) {
            const Storage& storage = *part.view->storage;
            for (u32 channel = 0; channel < access.count; ++channel) {
                const u32 offset = channel * access.element;
                for (const u32 lane : LanesOf{part.mask}) {
                    taps_[lane].all[tap].value[channel] =
                        warpgrade::read(storage.data.get() + part.at(lane) + offset, access.element);
                }
                const bool is_wanted = kind_ != Fetch::kGather || channel == op_.numbers[3];
                if (is_wanted && wave_.machine.memory.tracks_undefined && !part.is_known()) {
                    Garbage found = read_garbage(wave_, site, part, offset, access.element, true);
                    found.bits.fill(kAllLanes);
                    if (found.lanes != 0) {
                        garbage[kind_ == Fetch::kGather ? tap : channel].push_back(found);
                    }
                }
            }
        }
        return mask;
    }

    Wave& wave_;
    const Group& group_;
    const Op& op_;
    WarpLanes lanes_;
    Fetch kind_;
    std::array<const Texture*, kWarp> textures_;
    std::array<Taps, kWarp> taps_;
};

void use_sources(Wave& wave, const Group& group, const Op& op) {
    for (const Operand source : op.sources) {
        wave.use(group, op, source, Use::kAddress);
    }
}

// The op's numbers after the geometry are the width of the access and its `Boundary`. 0 where it is dropped.
u64 place_in_surface(const Given& given, Site site) {
    const Texture& surface = given.object(site, true);
    const Texture::Level& level = surface.levels[0];
    const auto width = static_cast<s64>(site.op->numbers[1]);
    const auto boundary = static_cast<Boundary>(site.op->numbers[2]);
    const s64 row = s64{level.extent[0]} * surface.texel_bytes();
    const std::array<s64, 3> last{(row / width - 1) * width, level.extent[1] - 1, level.extent[2] - 1};
    std::array<s64, 3> at{};
    bool is_inside = true;
    for (size_t n = 0; n < at.size(); ++n) {
        const bool is_layer = n == 2 && surface.geometry != Geometry::kVolume;
        const s64 wanted = is_layer ? static_cast<s64>(given.word(1 + n)) : static_cast<s32>(given.word(1 + n));
        at[n] = std::max<s64>(std::min(wanted, last[n]), 0);
        is_inside &= at[n] == wanted;
    }
    if (given.word(1) % width != 0 || last[0] < 0 || (row % width != 0 && at[1] + at[2] > 0) ||
        (!is_inside && boundary == Boundary::kTrap)) {
        throw given.misuse(site);
    }
    return is_inside || boundary == Boundary::kClamp ? level.row(at[1], at[2]) + at[0] : 0;
}

}  // namespace

void fetch(Wave& wave, const Group& group, const Op& op) {
    use_sources(wave, group, op);
    std::vector<Texel> results;
    std::array<std::vector<Garbage>, 4> garbage;
    results.reserve(group.size());
    for (const WarpLanes each : group.warps) {
        WarpFetch(wave, group, op, each).run(results, garbage);
    }
    for (size_t n = 0; n < op.targets.size(); ++n) {
        auto next = results.begin();
        wave.set(group, op.targets[n], [&](u32 /*warp*/, u32 /*lane*/) { return (*next++)[n]; });
        wave.garbage = std::move(garbage[n]);
        wave.deliver_garbage(wave[op.targets[n]]);
    }
}

void locate_in_surface(Wave& wave, const Group& group, const Op& op) {
    use_sources(wave, group, op);
    std::vector<u64> addresses;
    addresses.reserve(group.size());
    for (const WarpLanes each : group.warps) {
        for (const u32 lane : LanesOf{each.mask}) {
            addresses.push_back(place_in_surface(Given(wave, op, each.warp, lane), group.site(op)));
        }
    }
    wave.set(group, op.targets[0], [next = addresses.begin()](u32 /*warp*/, u32 /*lane*/) mutable { return *next++; });
}

void access_surface(Wave& wave, const Group& group, const Op& op) {
    Group inside{.at = group.at, .warps = {}};
    for (const WarpLanes each : group.warps) {
        u32 mask = 0;
        for (const u32 lane : LanesOf{each.mask}) {
            mask |= wave[op.sources[0]].at(each.warp, lane) != 0 ? 1U << lane : 0;
        }
        if (mask != 0) {
            inside.warps.push_back({each.warp, mask});
        }
    }
    if (!inside.warps.empty()) {
        (op.kind == Kind::kSurfaceLoad ? load : store)(wave, inside, op);
    }
}

}  // namespace warpgrade
