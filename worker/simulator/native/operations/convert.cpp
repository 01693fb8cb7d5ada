// Conversions between integers and floats of every width.
//
// Those into a float that have a PTX name are the common ones. `cvt.modes.TO.FROM` takes any modifiers as an operand.
#include <limits>

#include "common.h"
#include "rounding.h"

namespace warpgrade {
namespace {

template <class To, class From>
To cast(From value) {
    return static_cast<To>(value);
}

template <class To, class From>
To clamp(From value) {
    using Limits = std::numeric_limits<To>;
    if (std::cmp_less(value, Limits::min())) {
        return Limits::min();
    }
    return std::cmp_greater(value, Limits::max()) ? Limits::max() : static_cast<To>(value);
}

// Vectors convert only 32-bit integers, so a 64-bit one is split into two exact doubles.
template <class From>
double upper_part(From value) {
    using Word = std::conditional_t<std::is_signed_v<From>, s32, u32>;
    return static_cast<double>(static_cast<Word>(wrapping(value) >> 32)) * 0x1p32;
}

template <class From>
double lower_part(From value) {
    return static_cast<double>(static_cast<u32>(value));
}

template <class To, class From>
To nearest_float(From value) {
    if constexpr (sizeof(From) < 8) {
        return static_cast<To>(value);
    } else if constexpr (std::is_same_v<To, double>) {
        return upper_part(value) + lower_part(value);
    } else {
        return static_cast<float>(sum_to_odd(upper_part(value), lower_part(value), mode::kNearest));
    }
}

// Of a whole number from 0 to 2^32 - 1.
u32 word_of(double whole) { return wrapping(static_cast<s32>(whole - 0x1p31)) ^ F32::kSign; }

// It saturates. From a double, or into 64 bits, NaN sets the top bit alone; otherwise it gives 0.
template <class To, class From>
[[gnu::always_inline]] inline To truncate(From value) {
    using Limits = std::numeric_limits<To>;
    constexpr auto kLeast = static_cast<From>(Limits::min());
    constexpr auto kBeyond = static_cast<From>(power_of_two(Limits::digits));
    constexpr To kOfNan = sizeof(To) == 8 || sizeof(From) == 8 ? static_cast<To>(u64{1} << (kBitsOf<To> - 1)) : 0;
    const From raised = value > kLeast ? value : kLeast;
    const From within = raised < kBeyond ? raised : 0;
    To result = 0;
    if constexpr (sizeof(To) == 8) {
        const double whole = std::trunc(within);
        const double upper = std::floor(whole * 0x1p-32);
        const u32 upper_word = std::is_signed_v<To> ? wrapping(static_cast<s32>(upper)) : word_of(upper);
        result = static_cast<To>(u64{upper_word} << 32 | word_of(whole - upper * 0x1p32));
    } else if constexpr (std::is_same_v<To, u32>) {
        result = word_of(std::trunc(within));
    } else {
        result = static_cast<To>(static_cast<s32>(within));
    }
    const auto over = static_cast<To>(value >= kBeyond ? Limits::max() : 0);
    return static_cast<To>(result | over) ^ static_cast<To>(std::isnan(value) ? kOfNan ^ Limits::min() : 0);
}

template <class T>
T to_whole(T value, u32 modes) {
    switch (modes & mode::kDirection) {
        case mode::kTowardZero:
            return std::trunc(value);
        case mode::kDown:
            return std::floor(value);
        case mode::kUp:
            return std::ceil(value);
        default:
            return std::rint(value);
    }
}

// To or from a double, a NaN keeps its sign and the top of its payload, and turns quiet.
template <class To, class From>
typename To::Bits same_nan(typename From::Bits nan) {
    using Bits = typename To::Bits;
    const u64 sign = u64{nan} >> (kBitsOf<typename From::Bits> - 1) << (kBitsOf<Bits> - 1);
    const u64 payload = u64{nan} << (65 - From::kPrecision) >> (65 - To::kPrecision);
    return static_cast<Bits>(sign | To::kInfinity | To::kQuiet | payload);
}

template <class To, class From>
LaneOf<To> change_precision(From value) {
    const LaneOf<To> nan = same_nan<FormatOf<To>, FormatOf<From>>(to_lane(value));
    const auto result = static_cast<To>(value);
    return to_lane(std::isnan(result) ? from_lane<To>(nan) : result);
}

float from_half(u16 bits) { return canonical(value_of<F16>(bits)); }

u32 from_bfloat(u16 bits) { return u32{bits} << 16; }

// Halves, and singles that are flushed, are compared and made into integers as the singles that this gives.
template <class From>
float widen(typename From::Bits bits, u32 modes) {
    return flush<From>(value_of<From>(bits), modes);
}

template <class T, u32 Direction>
T round_to_whole(T value) {
    const T whole = to_whole(value, Direction);
    if constexpr (std::is_same_v<T, float>) {
        return canonical(whole);
    } else {
        return with_carried_nan(whole, value);
    }
}

template <class To>
[[gnu::noinline]] typename To::Bits finish(double value, u32 modes) {
    if (has_mode(modes, mode::kIntegral)) {
        value = to_whole(value, modes);
        modes &= ~mode::kDirection;
    }
    if constexpr (std::is_same_v<To, F32>) {
        value = flush_result<F32>(value, modes);
    }
    return bits_of<To>(clamp_result(value, modes), modes);
}

template <class To, class From>
typename To::Bits from_float(typename From::Bits bits, u32 modes) {
    // Into a half, the card ignores .ftz.
    const bool flushes = has_mode(modes, mode::kFlush) && std::is_same_v<From, F32> && !std::is_same_v<To, F16>;
    const auto value = value_of<From>(bits);
    if ((std::is_same_v<To, F64> || std::is_same_v<From, F64>) && std::isnan(value) &&
        !has_mode(modes, mode::kSaturate)) {
        return same_nan<To, From>(flushes ? From::kNan : bits);
    }
    return finish<To>(flushes ? flush<From>(value) : value, modes);
}

template <class To, class From>
typename To::Bits from_integer(From value, u32 modes) {
    const double upper = upper_part(value);
    const double lower = lower_part(value);
    const bool is_double = std::is_same_v<To, F64>;
    return finish<To>(is_double ? directed_fma(upper, 1, lower, modes) : sum_to_odd(upper, lower, mode::kNearest),
                      modes);
}

// Pairs that differ only in a sign that makes no difference share their code.
template <class To, class From>
void define_cast() {
    using Target = std::conditional_t<sizeof(To) >= 4, std::make_unsigned_t<To>, To>;
    using Source = std::conditional_t<sizeof(To) <= sizeof(From), std::make_unsigned_t<From>, From>;
    define_for<&cast<Target, Source>, To, From>("cvt", sizeof(To) == 8 || sizeof(From) == 8 ? 2 : 1);
}

template <class T, class... Others>
void define_integer() {
    (define_cast<T, Others>(), ...);
    define_for<&clamp<T, s64>, T, s64>("cvt.sat", 6);
    define_for<&clamp<T, u64>, T, u64>("cvt.sat", 6);
    define_for<&nearest_float<float, T>, float, T>("cvt", sizeof(T) == 8 ? 12 : 1);
    define_for<&nearest_float<double, T>, double, T>("cvt", sizeof(T) == 8 ? 6 : 2);
    define_for<&truncate<T, float>, T, float>("cvt.rzi", sizeof(T) == 8 ? 12 : 3);
    define_for<&truncate<T, double>, T, double>("cvt.rzi", sizeof(T) == 8 ? 12 : 6);
}

template <class... Integers>
void define_integers() {
    (define_integer<Integers, Integers...>(), ...);
}

template <class T>
void define_whole() {
    define_for<&round_to_whole<T, mode::kNearest>, T, T>("cvt.rni", by_width<T>(2));
    define_for<&round_to_whole<T, mode::kTowardZero>, T, T>("cvt.rzi", by_width<T>(2));
    define_for<&round_to_whole<T, mode::kDown>, T, T>("cvt.rmi", by_width<T>(2));
    define_for<&round_to_whole<T, mode::kUp>, T, T>("cvt.rpi", by_width<T>(2));
}

// To the nearest, and from a tie away from zero.
u32 to_tf32(u32 bits, u32 stays_finite) {
    constexpr u32 kUnit = 1U << 13;
    const u32 rounded = (bits + ((bits & ~F32::kSign) < F32::kInfinity ? kUnit / 2 : 0)) & ~(kUnit - 1);
    return stays_finite != 0 && (rounded & ~F32::kSign) >= F32::kInfinity ? rounded - kUnit : rounded;
}

template <class To>
void define_with_modes(const std::string& stem) {
    constexpr u16 kCost = 80;
    define<&from_float<To, F16>>(stem + ".f16", kCost);
    define<&from_float<To, BF16>>(stem + ".bf16", kCost);
    define<&from_float<To, F32>>(stem + ".f32", kCost);
    define<&from_float<To, F64>>(stem + ".f64", kCost);
    define<&from_integer<To, s64>>(stem + ".s64", std::is_same_v<To, F64> ? 450 : kCost);
    define<&from_integer<To, u64>>(stem + ".u64", std::is_same_v<To, F64> ? 450 : kCost);
}

const Family kConversions([] {
    define_integers<u8, u16, u32, u64, s8, s16, s32, s64>();
    define_whole<float>();
    define_whole<double>();
    define<&change_precision<float, double>>("cvt.f32.f64", 4);
    define<&change_precision<double, float>>("cvt.f64.f32", 4);
    define<&saturate<float>>("cvt.sat.f32.f32");
    define<&from_half>("cvt.f32.f16", 4);
    define<&to_tf32>("cvt.rna.tf32.f32", 2);
    define<&from_bfloat>("cvt.f32.bf16");
    define<&widen<F16>>("widen.f16", 4);
    define<&widen<BF16>>("widen.bf16", 2);
    define<&widen<F32>>("widen.f32", 2);
    define_with_modes<F16>("cvt.modes.f16");
    define_with_modes<BF16>("cvt.modes.bf16");
    define_with_modes<F32>("cvt.modes.f32");
    define_with_modes<F64>("cvt.modes.f64");
});

}  // namespace
}  // namespace warpgrade
