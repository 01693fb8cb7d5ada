// What a tensor core computes: D = A * B + C, on plain arrays.
#pragma once

#include <span>

#include "../operation.h"

namespace warpgrade {

// These two are mirrored in `instructions/tensor.py`.
enum class Number : u8 { kF64, kF32, kTf32, kF16, kBf16, kS32, kS8, kU8, kS4, kU4, kB1 };

enum class Summing : u8 {
    kAligned,  // `detail` terms at a time, each cut off at a fixed distance below the largest.
    kSingles,  // With single-precision instructions.
    kFused,    // One multiply-add after another, rounded in the direction `detail`.
    kWrapping,
    kSaturating,
    kXorCount,
    kAndCount,
};

// The matrices lie row by row, one after another. But for integers, B lies column by column.
struct Product {
    static constexpr size_t kNumbers = 10;
    static constexpr u32 kMaxResults = 256;

    explicit Product(std::span<const u64> numbers);

    u32 batch, m, n, k;  // There are `batch` of each matrix, and as many products.
    Number a, b, c, d;
    Summing summing;
    u32 detail;

    [[nodiscard]] bool is_valid() const;
    [[nodiscard]] bool is_of_integers() const { return summing >= Summing::kWrapping; }
    [[nodiscard]] size_t a_bytes() const { return size_t{batch} * m * k * bits_in(a) / 8; }
    [[nodiscard]] size_t b_bytes() const { return size_t{batch} * k * n * bits_in(b) / 8; }
    [[nodiscard]] size_t c_bytes() const { return size_t{batch} * m * n * bits_in(c) / 8; }
    [[nodiscard]] size_t d_bytes() const { return size_t{batch} * m * n * bits_in(d) / 8; }
    // For each lane of the warp, in 32-bit additions.
    [[nodiscard]] u32 cost() const;

    void multiply(const u8* operands, u8* results) const;

    static u32 bits_in(Number type) {
        return std::array{64, 32, 32, 16, 16, 32, 8, 8, 4, 4, 1}[static_cast<size_t>(type)];
    }
};

}  // namespace warpgrade
