// PTX leaves open how a tensor core orders and rounds its sums, and cards differ in the last bits. These are an H200's.
#include "products.h"

#include <algorithm>
#include <limits>

#include "../lanes.h"
#include "rounding.h"

namespace warpgrade {
namespace {

constexpr u32 kMaxFactors = 512;  // In A or in B, but for those of less than a byte.
constexpr u32 kMaxTerms = 16;     // As many fit in 32 bits.
constexpr s32 kKeptBits = 25;     // Below the largest term's exponent.
constexpr s32 kLeastExponent = -133;
constexpr s32 kExponentOfZero = -1000;

using Ints [[gnu::vector_size(kOctet * sizeof(s32))]] = s32;
using Floats [[gnu::vector_size(kOctet * sizeof(float))]] = float;

// Exact as floats. A `tf32` has a float's place, and its last 13 bits are ignored.
void widen(Number type, const u8* from, size_t count, float* __restrict values) {
    const auto each = [&]<class Bits>(Bits /*zero*/, auto value) {
        for (size_t n = 0; n < count; ++n) {
            values[n] = value(read<Bits>(from + n * sizeof(Bits)));
        }
    };
    if (type == Number::kF16) {
        each(u16{}, [](u16 bits) { return value_of<F16>(bits); });
    } else if (type == Number::kBf16) {
        each(u16{}, [](u16 bits) { return value_of<BF16>(bits); });
    } else {
        each(u32{}, [kept = type == Number::kTf32 ? ~0x1FFFU : ~0U](u32 bits) { return value_of<F32>(bits & kept); });
    }
}

void narrow(Number type, const float* values, size_t count, u8* to) {
    for (size_t n = 0; type == Number::kF16 && n < count; ++n) {
        write(to + n * sizeof(u16), sizeof(u16), round_to_half<F16>(values[n], mode::kNearest));
    }
    for (size_t n = 0; type != Number::kF16 && n < count; ++n) {
        write(to + n * sizeof(u32), sizeof(u32), to_lane(canonical(values[n])));
    }
}

// A matrix of floats, each also taken apart as its own format has it. What is not finite has the parts of a zero.
struct FloatMatrix {
    FloatMatrix(Number type, const u8* from, size_t count) : count(count) {
        widen(type, from, count, values.data());
        take_apart(type);
    }

    void take_apart(Number type) {
        const s32 least = 1 - (type == Number::kF16 ? F16::kMaxExponent : F32::kMaxExponent);
        u32 any = 0;
        for (size_t n = 0; n < count; ++n) {
            const auto magnitude = static_cast<s32>(to_lane(values[n]) & ~F32::kSign);
            const s32 is_special = magnitude >= static_cast<s32>(F32::kInfinity) ? -1 : 0;
            const s32 exponent = std::max((magnitude >> 23) - F32::kMaxExponent, least);
            const auto twice_inverse = from_lane<float>(static_cast<u32>(F32::kMaxExponent + 1 - exponent) << 23);
            significands[n] = from_lane<float>(to_lane(values[n]) & ~is_special) * twice_inverse / 2;
            exponents[n] = (magnitude & ~is_special) == 0 ? kExponentOfZero : exponent;
            any |= is_special;
        }
        is_finite = any == 0;
    }

    size_t count;
    bool is_finite = true;
    std::array<float, kMaxFactors> values;
    alignas(sizeof(Floats)) std::array<float, kMaxFactors> significands;
    alignas(sizeof(Ints)) std::array<s32, kMaxFactors> exponents;
};

// Eight neighbouring results, from the terms `first` to `end`. The products are exact, and are not normalised.
void add_aligned(const Product& shape, const FloatMatrix& a, const FloatMatrix& b, const FloatMatrix& c, u32 at,
                 u32 first, double* __restrict sums) {
    const u32 in_a = at / shape.n * shape.k + first;
    const u32 in_b = first * shape.n + at % shape.n;
    const auto* b_exponents = reinterpret_cast<const Ints*>(&b.exponents[in_b]);
    const auto* b_significands = reinterpret_cast<const Floats*>(&b.significands[in_b]);
    const size_t row = shape.n / kOctet;
    const Ints c_exponents = *reinterpret_cast<const Ints*>(&c.exponents[at]);

    Ints largest = c_exponents > kLeastExponent ? c_exponents : kLeastExponent;
    for (u32 term = 0; term < shape.detail; ++term) {
        const Ints exponents = b_exponents[term * row] + a.exponents[in_a + term];
        largest = exponents > largest ? exponents : largest;
    }
    const Ints shift = kKeptBits + F32::kMaxExponent - largest;
    const auto add = [&](Ints& sum, const Floats& significands, const Ints& exponents) {
        const Ints field = exponents + shift;
        const Ints scale = (field > F32::kMaxExponent / 2 ? field : F32::kMaxExponent / 2) << 23;
        sum += __builtin_convertvector(significands * reinterpret_cast<Floats>(scale), Ints);
    };
    Ints products{};
    Ints addend{};
    for (u32 term = 0; term < shape.detail; ++term) {
        add(products, b_significands[term * row] * a.significands[in_a + term],
            b_exponents[term * row] + a.exponents[in_a + term]);
    }
    add(addend, *reinterpret_cast<const Floats*>(&c.significands[at]), c_exponents);
    for (u32 n = 0; n < kOctet; ++n) {
        sums[n] = (static_cast<double>(products[n]) + addend[n]) * power_of_two(largest[n] - kKeptBits);
    }
}

void multiply_aligned(const Product& shape, const u8* operands, u8* results) {
    const u32 count = shape.m * shape.n;
    const FloatMatrix a(shape.a, operands, size_t{shape.m} * shape.k);
    const FloatMatrix b(shape.b, operands + shape.a_bytes(), size_t{shape.k} * shape.n);
    FloatMatrix c(shape.c, operands + shape.a_bytes() + shape.b_bytes(), count);
    const bool is_half = shape.c == Number::kF16 && shape.d == Number::kF16;
    std::array<double, Product::kMaxResults> sums;
    for (u32 first = 0; first < shape.k; first += shape.detail) {
        if (!is_half && (first != 0 || shape.c == Number::kF16)) {
            c.take_apart(Number::kF32);
        }
        for (u32 at = 0; at < count; at += kOctet) {
            add_aligned(shape, a, b, c, at, first, &sums[at]);
        }
        for (u32 at = 0; !(a.is_finite && b.is_finite && c.is_finite) && at < count; ++at) {
            double sum = c.values[at];
            for (u32 term = first; term < first + shape.detail; ++term) {
                sum += double{a.values[at / shape.n * shape.k + term]} * b.values[term * shape.n + at % shape.n];
            }
            sums[at] = std::isfinite(sum) ? sums[at] : sum;
        }
        // A half is rounded to the nearest, and a float toward zero. No zero is negative.
        for (u32 at = 0; is_half && at < count; ++at) {
            c.values[at] = value_of<F16>(round_to_half<F16>(sums[at], mode::kNearest)) + 0.0F;
        }
        for (u32 at = 0; !is_half && at < count; ++at) {
            const auto nearest = static_cast<float>(sums[at]);
            const double size = std::abs(sums[at]);
            const bool went_out = std::abs(double{nearest}) > size && size < power_of_two(F32::kMaxExponent + 1);
            c.values[at] = from_lane<float>(to_lane(nearest) - (went_out ? 1 : 0)) + 0.0F;
        }
    }
    narrow(shape.d, c.values.data(), count, results);
}

// A product of halves is exact as a float.
void multiply_singles(const Product& shape, const u8* operands, u8* results) {
    const FloatMatrix a(shape.a, operands, size_t{shape.batch} * shape.m * shape.k);
    const FloatMatrix b(shape.b, operands + shape.a_bytes(), size_t{shape.batch} * shape.k * shape.n);
    FloatMatrix c(shape.c, operands + shape.a_bytes() + shape.b_bytes(), size_t{shape.batch} * shape.m * shape.n);
    for (u32 at = 0; at < c.count; ++at) {
        const u32 row = at / shape.n;
        const auto term = [&](u32 n) {
            return a.values[row * shape.k + n] * b.values[(row / shape.m * shape.k + n) * shape.n + at % shape.n];
        };
        float& sum = c.values[at];
        sum = shape.d == Number::kF16 ? sum + (term(0) + term(1)) + (term(2) + term(3))
                                      : sum + (0.0F + term(0) + term(1) + term(2) + term(3));
    }
    narrow(shape.d, c.values.data(), c.count, results);
}

void multiply_fused(const Product& shape, const u8* operands, u8* results) {
    const auto operand = [&](size_t index) { return read<double>(operands + index * sizeof(double)); };
    const u32 first_b = shape.m * shape.k;
    for (u32 at = 0; at < shape.m * shape.n; ++at) {
        double sum = operand(first_b + shape.k * shape.n + at);
        for (u32 term = 0; term < shape.k; ++term) {
            const double a = operand(at / shape.n * shape.k + term);
            const double b = operand(first_b + term * shape.n + at % shape.n);
            const double next =
                shape.detail == mode::kNearest ? std::fma(a, b, sum) : directed_fma(a, b, sum, shape.detail);
            sum = with_carried_nan(next, a, sum, b);
        }
        write(results + at * sizeof sum, sizeof sum, to_lane(sum));
    }
}

void unpack_integers(Number type, const u8* from, size_t count, s16* __restrict values) {
    const u32 bits = Product::bits_in(type);
    const s32 sign = type == Number::kS8 || type == Number::kS4 ? 1 << (bits - 1) : 0;
    for (size_t n = 0; bits == 8 && n < count; ++n) {
        values[n] = static_cast<s16>((from[n] ^ sign) - sign);
    }
    for (size_t n = 0; bits == 4 && n < count; ++n) {
        values[n] = static_cast<s16>((((from[n / 2] >> (n % 2 * 4)) & 0xF) ^ sign) - sign);
    }
}

template <class Dot>
void add_integers(const Product& shape, const u8* operands, u8* results, Dot dot) {
    const u8* c = operands + shape.a_bytes() + shape.b_bytes();
    for (size_t row = 0, at = 0; row < shape.m; ++row) {
        for (size_t column = 0; column < shape.n; ++column, at += sizeof(s32)) {
            const s64 sum = s64{read<s32>(c + at)} + dot(row, column);
            const s64 within = std::clamp<s64>(sum, std::numeric_limits<s32>::min(), std::numeric_limits<s32>::max());
            write(results + at, sizeof(s32), shape.summing == Summing::kSaturating ? within : sum);
        }
    }
}

void multiply_integers(const Product& shape, const u8* operands, u8* results) {
    std::array<s16, size_t{2} * kMaxFactors> a;
    std::array<s16, size_t{2} * kMaxFactors> b;
    unpack_integers(shape.a, operands, size_t{shape.m} * shape.k, a.data());
    unpack_integers(shape.b, operands + shape.a_bytes(), size_t{shape.k} * shape.n, b.data());
    add_integers(shape, operands, results, [&, k = size_t{shape.k}](size_t row, size_t column) {
        s32 sum = 0;
        for (size_t term = 0; term < k; ++term) {
            sum += a[row * k + term] * b[column * k + term];
        }
        return sum;
    });
}

void count_bits(const Product& shape, const u8* operands, u8* results) {
    add_integers(shape, operands, results, [&, line = size_t{shape.k} / 8](size_t row, size_t column) {
        s32 count = 0;
        for (size_t at = 0; at < line; at += sizeof(u64)) {
            const u64 a = read<u64>(operands + row * line + at);
            const u64 b = read<u64>(operands + shape.a_bytes() + column * line + at);
            count += std::popcount(shape.summing == Summing::kXorCount ? a ^ b : a & b);
        }
        return count;
    });
}

template <class Enum>
Enum at_most(u64 number, Enum last) {
    return static_cast<Enum>(std::min(number, static_cast<u64>(last)));
}

}  // namespace

Product::Product(std::span<const u64> numbers)
    : batch(at_most(numbers[0], kMaxResults)),
      m(at_most(numbers[1], kMaxResults)),
      n(at_most(numbers[2], kMaxResults)),
      k(at_most(numbers[3], kMaxResults)),
      a(at_most(numbers[4], Number::kB1)),
      b(at_most(numbers[5], Number::kB1)),
      c(at_most(numbers[6], Number::kB1)),
      d(at_most(numbers[7], Number::kB1)),
      summing(at_most(numbers[8], Summing::kAndCount)),
      detail(at_most(numbers[9], kMaxResults)) {}

bool Product::is_valid() const {
    const auto are = [](Number one, Number other, Number first, Number last) {
        return one >= first && one <= last && other >= first && other <= last;
    };
    const u32 factors = batch * std::max(m, n) * k;
    const bool has_floats = a == b && are(a, b, Number::kTf32, Number::kBf16) && factors <= kMaxFactors &&
                            are(c, d, Number::kF32, Number::kF16) && c != Number::kTf32 && d != Number::kTf32;
    const bool has_whole_sums = are(c, d, Number::kS32, Number::kS32);
    if (batch * m * n == 0 || batch * m * n > kMaxResults || k == 0 || n % kOctet != 0 ||
        (batch != 1 && summing != Summing::kSingles)) {
        return false;
    }
    switch (summing) {
        case Summing::kAligned:
            return has_floats && detail != 0 && detail <= kMaxTerms && k % detail == 0;
        case Summing::kSingles:
            return has_floats && k == 4;
        case Summing::kFused:
            return are(a, b, Number::kF64, Number::kF64) && c == a && d == a && detail <= mode::kDirection;
        case Summing::kWrapping:
        case Summing::kSaturating:
            return has_whole_sums && are(a, b, Number::kS8, Number::kU4) && factors <= 2 * kMaxFactors && k % 2 == 0;
        default:
            return has_whole_sums && are(a, b, Number::kB1, Number::kB1) && k % 64 == 0;
    }
}

u32 Product::cost() const {
    const u32 terms = summing >= Summing::kXorCount ? k / 16 : k;
    const u32 each = summing == Summing::kFused ? (detail == mode::kNearest ? 20 : 400) : is_of_integers() ? 3 : 8;
    return batch * m * n * (each * terms + (d == Number::kF16 ? 200 : 40)) / kWarp;
}

void Product::multiply(const u8* operands, u8* results) const {
    switch (summing) {
        case Summing::kAligned:
            return multiply_aligned(*this, operands, results);
        case Summing::kSingles:
            return multiply_singles(*this, operands, results);
        case Summing::kFused:
            return multiply_fused(*this, operands, results);
        case Summing::kWrapping:
        case Summing::kSaturating:
            return multiply_integers(*this, operands, results);
        default:
            return count_bits(*this, operands, results);
    }
}

}  // namespace warpgrade
