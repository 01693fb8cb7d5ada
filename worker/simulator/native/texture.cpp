// What a texture's bytes stand for.
#include "texture.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "lanes.h"

namespace warpgrade {
namespace {

constexpr size_t kHeadWords = 22;
constexpr size_t kLevelWords = 5;

void check_texture(bool holds) {
    if (!holds) {
        throw std::invalid_argument("a malformed texture");
    }
}

float as_float(u64 bits) { return std::bit_cast<float>(static_cast<u32>(bits)); }

double power_of_two(int exponent) { return std::bit_cast<double>(static_cast<u64>(exponent + 1023) << 52); }

u32 from_half(u32 bits) {
    const u32 sign = bits >> 15 << 31;
    const u32 exponent = bits >> 10 & 0x1F;
    const u32 fraction = bits & 0x3FF;
    if (exponent == 0) {
        return sign | std::bit_cast<u32>(static_cast<float>(fraction) * 0x1p-24F);
    }
    return sign | (exponent == 0x1F ? 0xFF : exponent + 112) << 23 | fraction << 13;
}

// By Newton's method for a fifth root, since `pow` differs between libraries.
double from_srgb(double value) {
    if (value <= 0.04045) {
        return value / 12.92;
    }
    const double base = (value + 0.055) / 1.055;
    double root = 1;
    for (int n = 0; n < 12; ++n) {
        root = (4 * root + base * base / (root * root * root * root)) / 5;
    }
    return base * base * root;
}

// To so many bits, with a tie away from zero, as a float. Below `least` the steps get no finer.
u32 rounded(double value, int bits, int least) {
    const int exponent = std::max(static_cast<int>(std::bit_cast<u64>(value) >> 52 & 0x7FF) - 1023, least);
    const double unit = power_of_two(std::min(exponent, 128) + 1 - bits);
    return std::bit_cast<u32>(static_cast<float>(std::trunc(value / unit + std::copysign(0.5, value)) * unit));
}

// A card cuts the texels of a plane to four bits more than the largest has, and sums them exactly.
template <class Bits>
u32 blend_floats(const Taps& taps, bool is_half, Bits bits_of) {
    const int bits = is_half ? 11 : 24;
    double sum = -0.0;
    for (u32 first = 0, end = 0; first < taps.count; first = end) {
        int exponent = 0;
        for (; end < taps.count && taps.all[end].plane == first; ++end) {
            exponent = std::max<int>(exponent, bits_of(end) >> 23 & 0xFF);
        }
        const double unit = power_of_two(exponent - 127 - 3 - bits);
        for (u32 n = first; n < end; ++n) {
            const u32 flushed = (bits_of(n) >> 23 & 0xFF) == 0 ? bits_of(n) >> 31 << 31 : bits_of(n);
            sum += std::trunc(as_float(flushed) / unit) * unit * taps.all[n].weight;
        }
    }
    return std::isnan(sum) ? 0x7FFFFFFFU >> (24 - bits) << (24 - bits)
                           : rounded(sum / kWhole, bits, is_half ? -14 : -126);
}

u32 scaled(s64 value, u64 most) {
    return std::bit_cast<u32>(std::max(static_cast<float>(value) / static_cast<float>(most), -1.0F));
}

}  // namespace

Texture Texture::from(std::span<const u64> words) {
    check_texture(words.size() > kHeadWords && (words.size() - kHeadWords) % kLevelWords == 0);
    auto next = words.begin();
    const auto up_to = [&]<class T>(T last) {
        check_texture(*next <= static_cast<u64>(last));
        return static_cast<T>(*next++);
    };
    Texture made;
    made.geometry = up_to(Geometry::kLayeredCubes);
    made.kind = up_to(Channel::kFloat);
    made.channel_bytes = up_to(4U);
    made.channels = up_to(4U);
    check_texture(std::has_single_bit(made.texel_bytes()));
    for (Address& each : made.address) {
        each = up_to(Address::kBorder);
    }
    for (bool* each : {&made.is_surface, &made.is_filtered, &made.is_normalised, &made.is_scaled, &made.is_srgb,
                       &made.is_seamless, &made.blends_levels, &made.blends_exactly}) {
        *each = *next++ != 0;
    }
    for (u32& each : made.border) {
        each = *next++;
    }
    for (float* each : {&made.level_bias, &made.least_level, &made.most_level}) {
        *each = as_float(*next++);
    }
    made.is_normalised |= made.geometry >= Geometry::kCube || words.size() > kHeadWords + kLevelWords;
    made.is_seamless &= made.geometry >= Geometry::kCube && made.is_filtered;
    made.is_srgb &= made.kind == Channel::kUnsigned && made.channel_bytes == 1;
    while (next != words.end()) {
        Level& level = made.levels.emplace_back();
        level.address = *next++;
        level.pitch = *next++;
        for (u32& each : level.extent) {
            each = up_to(1U << 30);
        }
        check_texture(made.geometry == Geometry::kLinear || std::ranges::min(level.extent) > 0);
        check_texture(made.geometry < Geometry::kCube || level.extent[2] % kFaces == 0);
    }
    return made;
}

// A card takes one flat kind of array for another. We allow it where no texel is then out of reach.
bool Texture::suits(Geometry used) const {
    const auto is_flat = [](Geometry each) {
        return each == Geometry::kLine || each == Geometry::kPlane || each == Geometry::kLayeredPlanes;
    };
    const auto [width, height, depth] = levels[0].extent;
    if (is_surface) {
        return used == geometry || (geometry >= Geometry::kCube && used == Geometry::kLayeredPlanes) ||
               (geometry == Geometry::kVolume && used == Geometry::kPlane && depth == 1);
    }
    return used == geometry ||
           (is_flat(used) && is_flat(geometry) && depth == 1 && (height == 1 || used != Geometry::kLine));
}

s64 Texture::stored(const Tap& tap, u32 channel) const {
    const u32 spare = 32 - 8 * channel_bytes;
    const u32 high = (tap.address != 0 ? tap.value[channel] : border[channel]) << spare;
    return kind == Channel::kSigned ? s64{static_cast<s32>(high) >> spare} : s64{high >> spare};
}

u32 Texture::converted(const Tap& tap, u32 channel) const {
    if (channel >= channels) {
        return 0;
    }
    const s64 value = stored(tap, channel);
    if (!is_scaled) {
        return kind == Channel::kFloat && channel_bytes == 2 ? from_half(value) : value;
    }
    if (is_srgb && channel < 3) {
        return rounded(from_srgb(static_cast<double>(value) / 255), 8, -126);
    }
    return scaled(value, ones(8 * channel_bytes - (kind == Channel::kSigned ? 1 : 0)));
}

u32 Texture::blended(const Taps& taps, u32 channel) const {
    if (channel >= channels || (taps.count == 1 && !is_filtered) || geometry == Geometry::kLinear) {
        return converted(taps.all[0], channel);
    }
    if (!is_scaled || (is_srgb && channel < 3)) {
        return blend_floats(taps, channel_bytes < 4, [&](u32 tap) { return converted(taps.all[tap], channel); });
    }
    // Integers are blended as fractions of 16 bits.
    s64 sum = 0;
    for (const Tap& tap : taps.used()) {
        sum += stored(tap, channel) * tap.weight;
    }
    if (kind == Channel::kSigned && channel_bytes == 1) {
        return scaled(sum + (((sum >> 4) * 257 + 1024) >> 11), ones(15));
    }
    return scaled((sum * (channel_bytes == 1 ? 257 : 1) + kWhole / 2) >> kFractionBits,
                  ones(kind == Channel::kSigned ? 15 : 16));
}

}  // namespace warpgrade
