// From coordinates to texels and their weights, as the CUDA programming guide's appendix on texture fetching describes.
#include <algorithm>
#include <cmath>
#include <utility>

#include "texture.h"

namespace warpgrade {
namespace {

// A normalised coordinate keeps this many bits after the point, or more in a very large texture.
constexpr int kUnitBits = 21;
constexpr double kFar = 0x1p30;
constexpr s64 kOutside = -1;

s64 floor_of(double value) { return static_cast<s64>(std::floor(std::clamp(value, -0x1p62, 0x1p62))); }

s64 modulo(s64 index, s64 size) { return (index % size + size) % size; }

s64 within(s64 index, s64 size, Texture::Address address) {
    if (index >= 0 && index < size) {
        return index;
    }
    switch (address) {
        case Texture::Address::kWrap:
            return modulo(index, size);
        case Texture::Address::kMirror:
            return std::min(modulo(index, 2 * size), modulo(-1 - index, 2 * size));
        case Texture::Address::kClamp:
            return index < 0 ? 0 : size - 1;
        default:
            return kOutside;
    }
}

// The two texels along one axis between which a coordinate lies.
struct Between {
    std::array<s64, 2> indices;
    s64 fraction;  // The weight of the second.
};

Between between(const Texture& texture, float coordinate, u32 size, Texture::Address address, bool is_filtered) {
    double at = std::isnan(coordinate) ? 0 : std::clamp<double>(coordinate, -kFar, kFar);
    if (texture.is_normalised) {
        const auto steps =
            static_cast<double>(s64{1} << std::max<int>(kUnitBits, std::bit_width(size - 1) + kFractionBits));
        at = std::floor(at * steps) / steps * size;
    } else if (address != Texture::Address::kBorder) {
        address = Texture::Address::kClamp;
    }
    if (!is_filtered) {
        return {{within(floor_of(at), size, address), 0}, 0};
    }
    const s64 fixed = floor_of((at - 0.5) * kWhole + 0.5);
    const s64 first = fixed >> kFractionBits;
    if (texture.is_seamless) {
        return {{first, first + 1}, fixed & (kWhole - 1)};
    }
    const bool is_clamped = address == Texture::Address::kClamp && (first < 0 || first + 1 >= size);
    return {{within(first, size, address), within(first + 1, size, address)}, is_clamped ? 0 : fixed & (kWhole - 1)};
}

u64 texel_at(const Texture& texture, const Texture::Level& level, s64 x, s64 y, s64 z) {
    return (x | y | z) < 0 ? 0 : level.row(y, z) + x * texture.texel_bytes();
}

// To a card, a line is a plane with one row.
u32 dimensions_of(Geometry geometry) {
    return geometry == Geometry::kVolume ? 3 : geometry == Geometry::kLayeredLines ? 1 : 2;
}

// Turns a direction into a place on the face that it points at.
u32 face_of(Point& at) {
    const auto [x, y, z] = at;
    const float most = std::max({std::abs(x), std::abs(y), std::abs(z)});
    const u32 axis = std::abs(z) == most ? 2 : std::abs(y) == most ? 1 : 0;
    const bool is_negative = at[axis] < 0;
    const float across = axis == 1 ? x : is_negative == (axis == 0) ? at[2 - axis] : -at[2 - axis];
    const float down = axis == 1 && !is_negative ? z : axis == 1 ? -z : -y;
    at = {(across / most + 1) / 2, (down / most + 1) / 2, 0};
    return 2 * axis + (is_negative ? 1 : 0);
}

// A texel just past the edge of a cubemap's face is the nearest one of the next face.
u64 texel_across(const Texture& texture, const Texture::Level& level, s64 x, s64 y, s64 plane) {
    const s64 size = level.extent[0];
    const auto [s, t] = std::array{static_cast<float>(2 * x + 1 - size), static_cast<float>(2 * y + 1 - size)};
    const auto m = static_cast<float>(size);
    Point at = std::array<Point, kFaces>{
        {{m, -t, -s}, {-m, -t, s}, {s, m, t}, {s, -m, -t}, {s, -t, m}, {-s, -t, -m}}}[plane % kFaces];
    const u32 face = face_of(at);
    const auto index = [&](float share) { return within(floor_of(double{share} * m), size, Texture::Address::kClamp); };
    return texel_at(texture, level, index(at[0]), index(at[1]), plane / kFaces * kFaces + face);
}

// At a corner only three texels meet, and they share the weight of the fourth.
void spread_corner(std::array<s64, 4>& weights, const Between& x, const Between& y, s64 size) {
    for (u32 n = 0; n < weights.size(); ++n) {
        const auto is_outside = [&](s64 index) { return index < 0 || index >= size; };
        if (is_outside(x.indices[n % 2]) && is_outside(y.indices[n / 2])) {
            const s64 third = (weights[n] + 1) / 3;
            weights[n ^ 1] += third;
            weights[n ^ 2] += third;
            weights[n ^ 3] += std::exchange(weights[n], 0) - 2 * third;
        }
    }
}

// A card divides up a weight one axis at a time, and rounds at each step.
s64 share_of(s64 weight, s64 fraction) { return (weight * fraction + kWhole / 2) >> kFractionBits; }

void sample_level(const Texture& texture, const Texture::Level& level, Taps& taps, Point at, u32 plane, s64 share) {
    std::array<Between, 3> axes{{{}, {}, {{plane, 0}, 0}}};
    for (u32 n = 0; n < dimensions_of(texture.geometry); ++n) {
        axes[n] = between(texture, at[n], level.extent[n], texture.address[n], texture.is_filtered);
    }
    const auto [x, y, z] = axes;
    const s64 far = share - share_of(share, kWhole - z.fraction);
    for (const auto& [k, whole] : {std::pair{0, share - far}, {1, far}}) {
        const s64 right = share_of(whole, x.fraction);
        const s64 first = share_of(whole - right, kWhole - y.fraction);
        const s64 last = share_of(right, y.fraction);
        std::array<s64, 4> weights{first, right - last, whole - right - first, last};
        if (texture.is_seamless) {
            spread_corner(weights, x, y, level.extent[0]);
        }
        const auto place = texture.is_seamless ? texel_across : texel_at;
        const u32 plane_number = taps.count;
        for (u32 n = 0; whole != 0 && n < weights.size(); ++n) {
            taps.add(place(texture, level, x.indices[n % 2], y.indices[n / 2], z.indices[k]), weights[n], plane_number);
        }
    }
}

}  // namespace

// What lies outside linear memory reads as zero.
void Texture::index(Taps& taps, s32 at) const {
    taps.add(static_cast<u32>(at) < levels[0].extent[0] ? texel_at(*this, levels[0], at, 0, 0) : 0);
}

void Texture::sample(Taps& taps, Point at, u32 layer, std::optional<float> level) const {
    const u32 planes = levels[0].extent[2];
    const u32 plane = geometry >= Geometry::kCube ? std::min(layer, planes / kFaces - 1) * kFaces + face_of(at)
                                                  : std::min(layer, planes - 1);
    if (levels.size() == 1) {
        sample_level(*this, levels[0], taps, at, plane, kWhole);
        return;
    }
    const auto in_steps = [](float value) {
        return floor_of(std::trunc(std::fmin(std::fmax(value, -64.0), 64.0) * kWhole));
    };
    const s64 wanted = std::min(std::max(level ? in_steps(*level) + in_steps(level_bias) : 0, in_steps(least_level)),
                                in_steps(most_level));
    const s64 fixed = std::clamp<s64>(wanted, 0, static_cast<s64>(levels.size() - 1) * kWhole);
    const s64 first = (blends_levels ? fixed : fixed + kWhole / 2) >> kFractionBits;
    const s64 fraction = blends_levels ? fixed % kWhole : 0;
    sample_level(*this, levels[first], taps, at, plane, kWhole - fraction);
    if (fraction != 0) {
        sample_level(*this, levels[first + 1], taps, at, plane, fraction);
    }
}

// The four texels that linear filtering would blend, anticlockwise from the lower left.
void Texture::gather(Taps& taps, Point at) const {
    const Level& level = levels[0];
    const auto x = between(*this, at[0], level.extent[0], address[0], true).indices;
    const auto y = between(*this, at[1], level.extent[1], address[1], true).indices;
    for (const auto& [i, j] : {std::pair{0, 1}, {1, 1}, {1, 0}, {0, 0}}) {
        taps.add(texel_at(*this, level, x[i], y[j], 0));
    }
}

// A card estimates the lengths of the two steps and of the diagonals between them, and takes the longest.
float Texture::level_for(Point along_x, Point along_y) const {
    constexpr double kDiagonal = 11.0 / 16;
    double longest = 0;
    for (const auto& [x, y] : {std::pair{1.0, 0.0}, {0.0, 1.0}, {kDiagonal, kDiagonal}, {kDiagonal, -kDiagonal}}) {
        std::array<double, 3> texels{};
        for (u32 n = 0; n < dimensions_of(geometry); ++n) {
            texels[n] = std::fmin(std::abs(x * along_x[n] + y * along_y[n]) * levels[0].extent[n], kFar);
        }
        std::ranges::sort(texels);
        longest = std::max(longest, texels[2] + texels[1] * 11 / 32 + texels[0] / 4);
    }
    // The logarithm is found a bit at a time, since `log2` differs between libraries.
    int exponent = 0;
    double rest = 2 * std::frexp(std::clamp(longest, 1 / kFar, kFar), &exponent);
    double logarithm = exponent - 1;
    for (int bit = 1; bit <= kFractionBits + 1; ++bit) {
        rest *= rest;
        logarithm += rest >= 2 ? std::ldexp(1, -bit) : 0;
        rest /= rest >= 2 ? 2 : 1;
    }
    return static_cast<float>(logarithm + 0.5 / kWhole);
}

}  // namespace warpgrade
