// Texture and surface objects, and which texels a fetch blends. `worker/model/textures.py` mirrors the enumerations.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "operation.h"

namespace warpgrade {

enum class Geometry : u8 { kLinear, kLine, kPlane, kVolume, kLayeredLines, kLayeredPlanes, kCube, kLayeredCubes };
enum class Channel : u8 { kSigned, kUnsigned, kFloat };
enum class Fetch : u8 { kPlain, kLevel, kGradient, kGather };

// The weights of linear filtering have eight bits after the point.
constexpr int kFractionBits = 8;
constexpr s64 kWhole = 1 << kFractionBits;
constexpr u32 kFaces = 6;

using Texel = std::array<u32, 4>;
using Point = std::array<float, 3>;

// A texel that takes part in a fetch.
struct Tap {
    u64 address;  // 0 for the border.
    u32 weight;   // Out of `kWhole`.
    u32 plane;    // Those of one plane are summed together.
    Texel value;  // As it lies in memory, a channel to a word.
};

struct Taps {
    std::array<Tap, 16> all;
    u32 count;

    void add(u64 address, u32 weight = kWhole, u32 plane = 0) {
        if (weight != 0) {
            all[count++] = {address, weight, plane, {}};
        }
    }
    [[nodiscard]] std::span<const Tap> used() const { return std::span(all).first(count); }
};

struct Texture {
    enum class Address : u8 { kWrap, kClamp, kMirror, kBorder };

    struct Level {
        u64 address, pitch;
        std::array<u32, 3> extent;  // The last counts layers or faces where there are any.

        [[nodiscard]] u64 row(u64 y, u64 z) const { return address + (z * extent[1] + y) * pitch; }
    };

    Geometry geometry = Geometry::kLinear;
    Channel kind = Channel::kFloat;
    u32 channel_bytes = 4, channels = 1;
    bool is_surface = false;
    std::array<Address, 3> address{};
    bool is_filtered = false, is_normalised = false, is_scaled = false, is_srgb = false, is_seamless = false;
    bool blends_levels = false, blends_exactly = false;
    Texel border{};  // As a texel would lie in memory.
    float level_bias = 0, least_level = 0, most_level = 0;
    std::vector<Level> levels;

    // Reads what `core/textures.py` writes. Throws std::invalid_argument unless it is safe to sample.
    static Texture from(std::span<const u64> words);

    [[nodiscard]] u32 texel_bytes() const { return channel_bytes * channels; }
    [[nodiscard]] Channel fetched_as() const { return is_scaled ? Channel::kFloat : kind; }
    // Whether an instruction for this geometry has a defined result.
    [[nodiscard]] bool suits(Geometry used) const;

    // In `sampling.cpp`.
    void index(Taps& taps, s32 at) const;
    void sample(Taps& taps, Point at, u32 layer, std::optional<float> level) const;
    void gather(Taps& taps, Point at) const;
    [[nodiscard]] float level_for(Point along_x, Point along_y) const;

    // One channel: as it lies in memory, as an instruction gives it, and blended.
    [[nodiscard]] s64 stored(const Tap& tap, u32 channel) const;
    [[nodiscard]] u32 converted(const Tap& tap, u32 channel) const;
    [[nodiscard]] u32 blended(const Taps& taps, u32 channel) const;
};

}  // namespace warpgrade
