// What a whole warp does as one, for its tensor core. `instructions/tensor.py` makes each instruction of these steps.
//
// A step sees its registers as one array of bytes: each register's 32 lanes, and then the next register's.
#include <algorithm>

#include "operations/products.h"
#include "ops.h"

namespace warpgrade {
namespace {

constexpr size_t kMaxTileBytes = 4096;

size_t bytes_in(std::span<const Operand> operands) {
    return (operands.size() + std::ranges::count(operands, true, &Operand::is_wide)) * kWarp * sizeof(u32);
}

std::span<const u64> numbers_of(const Op& op) { return std::span(op.numbers).subspan(1); }

// The undefined bits of such an array.
struct Undefined {
    std::array<u8, kMaxTileBytes> bits{};
    std::array<u16, kMaxTileBytes> origins{};
};

// Leaves `found` empty if there are none.
void gather_undefined(const Wave& wave, const Op& op, u32 warp, std::optional<Undefined>& found) {
    found.reset();
    size_t start = 0;
    for (const Operand source : op.sources) {
        const Register& held = wave[source];
        const size_t width = held.row_bytes() / kWarp;
        for (const u32 lane : LanesOf{held.undefined_lanes({warp, kAllLanes})}) {
            Undefined& all = found ? *found : found.emplace();
            write(&all.bits[start + lane * width], width, held.garbage(warp).bits[lane]);
            std::fill_n(&all.origins[start + lane * width], width, held.garbage(warp).origins[lane]);
        }
        start += held.row_bytes();
    }
}

// `work_out` makes one warp's results from its operands, and `follow` their undefined bits.
template <class WorkOut, class Follow>
void transform(Wave& wave, const Group& group, const Op& op, WorkOut work_out, Follow follow) {
    const size_t size = bytes_in(op.targets);
    std::vector<u8> results(group.warps.size() * size);
    std::vector<std::vector<Garbage>> spoilt;  // By target.
    alignas(32) std::array<u8, kMaxTileBytes> operands;
    std::optional<Undefined> given;
    for (size_t n = 0; n < group.warps.size(); ++n) {
        const u32 warp = group.warps[n].warp;
        u8* next = operands.data();
        for (const Operand source : op.sources) {
            next = std::copy_n(wave[source].rows().of<u8>(warp), wave[source].row_bytes(), next);
        }
        work_out(operands.data(), &results[n * size]);
        gather_undefined(wave, op, warp, given);
        if (!given) {
            continue;
        }
        Undefined made;
        follow(operands.data(), *given, made);
        wave.work += u64{2000} * kWarp;
        spoilt.resize(op.targets.size());
        for (size_t target = 0, at = 0; target < op.targets.size(); ++target) {
            Garbage& garbage = spoilt[target].emplace_back(Garbage{.warp = warp});
            const size_t width = op.targets[target].is_wide ? sizeof(u64) : sizeof(u32);
            for (u32 lane = 0; lane < kWarp; ++lane, at += width) {
                garbage.set(lane, read(&made.bits[at], width), std::ranges::max(std::span(&made.origins[at], width)));
            }
        }
    }
    for (size_t number = 0, start = 0; number < op.targets.size(); ++number) {
        const Target target = wave.open(group, op.targets[number]);
        for (size_t n = 0; n < group.warps.size(); ++n) {
            std::copy_n(&results[n * size + start], target.held->row_bytes(), target.rows.of<u8>(group.warps[n].warp));
        }
        Wave::close(group, target);
        for (size_t n = 0; !spoilt.empty() && n < spoilt[number].size(); ++n) {
            wave.spoil(*target.held, spoilt[number][n]);
        }
        start += target.held->row_bytes();
    }
}

// Its numbers are the size of a piece, and for each piece of the results the one of the operands that it is.
void permute(Wave& wave, const Group& group, const Op& op) {
    const size_t unit = numbers_of(op)[0];
    const std::span<const u64> table = numbers_of(op).subspan(1);
    const auto move = [&](const u8* from, u8* __restrict to) {
        with_type(unit, [&]<class Piece>(Piece /*zero*/) {
            for (size_t n = 0; n < table.size(); ++n) {
                std::memcpy(to + n * sizeof(Piece), from + table[n] * sizeof(Piece), sizeof(Piece));
            }
        });
    };
    transform(wave, group, op, move, [&](const u8* /*operands*/, const Undefined& given, Undefined& made) {
        move(given.bits.data(), made.bits.data());
        for (size_t at = 0; at < table.size() * unit; ++at) {
            made.origins[at] = made.bits[at] != 0 ? given.origins[table[at / unit] * unit + at % unit] : 0;
        }
    });
}

// A result is undefined if one of its terms is. Garbage times zero may be a NaN, but not among integers.
void follow_product(const Product& product, const u8* operands, const Undefined& given, Undefined& made) {
    struct Factor {
        bool is_undefined, is_zero;
        u16 origin;
    };
    const auto factor = [&](size_t start, Number type, size_t index) {
        const u32 bits = Product::bits_in(type);
        const size_t at = start + index * bits / 8;
        const u32 width = std::max(bits / 8, 1U);
        const u64 mask = ones(bits) << index * bits % 8;
        const bool is_undefined = (read(&given.bits[at], width) & mask) != 0;
        const bool can_cancel = product.is_of_integers() && product.summing != Summing::kXorCount;
        return Factor{is_undefined, can_cancel && !is_undefined && (read(operands + at, width) & mask) == 0,
                      std::ranges::max(std::span(&given.origins[at], width))};
    };
    const size_t width = Product::bits_in(product.d) / 8;
    for (size_t at = 0; at < size_t{product.batch} * product.m * product.n; ++at) {
        const size_t row = at / product.n;
        const size_t column = at % product.n;
        Factor cause = factor(product.a_bytes() + product.b_bytes(), product.c, at);
        for (size_t term = 0; !cause.is_undefined && term < product.k; ++term) {
            const size_t in_b = product.is_of_integers() ? column * product.k + term
                                                         : (row / product.m * product.k + term) * product.n + column;
            const Factor a = factor(0, product.a, row * product.k + term);
            const Factor b = factor(product.a_bytes(), product.b, in_b);
            if (!a.is_zero && !b.is_zero) {
                cause = a.is_undefined ? a : b;
            }
        }
        if (cause.is_undefined) {
            std::fill_n(&made.bits[at * width], width, 0xFF);
            std::fill_n(&made.origins[at * width], width, cause.origin);
        }
    }
}

void multiply(Wave& wave, const Group& group, const Op& op) {
    const Product product(numbers_of(op));
    transform(
        wave, group, op, [&](const u8* operands, u8* results) { product.multiply(operands, results); },
        [&](const u8* operands, const Undefined& given, Undefined& made) {
            follow_product(product, operands, given, made);
            wave.work += u64{20} * product.cost() * kWarp;
        });
}

// Each lane's place in a tile. Its sources are the tile's address and the elements from one line to the next, or else
// an address for each line. Its numbers are a displacement, the bits of an element, the alignment of every line, and
// for each lane its line and its byte in that.
void locate(Wave& wave, const Group& group, const Op& op) {
    const std::span<const u64> numbers = numbers_of(op);
    const u64 displacement = numbers[0];
    const u64 alignment = numbers[2];
    const std::span<const u64> places = numbers.subspan(3);
    const bool has_stride = op.sources.size() == 2;
    for (size_t n = 0; has_stride && n < op.sources.size(); ++n) {
        wave.use(group, op, op.sources[n], Use::kAddress);
    }
    const Register& bases = wave[op.sources[0]];
    const Register& strides = wave[op.sources.back()];
    std::vector<u64> addresses;
    addresses.reserve(group.warps.size() * kWarp);
    for (const WarpLanes each : group.warps) {
        const auto stop = [&](u32 lane, TileProblem problem, u64 detail) {
            return Stop(Why::kBadTile, group.site(op).number(), wave.thread(each.warp, lane), problem, detail,
                        alignment);
        };
        const u64 stride_bits = has_stride ? strides.at(each.warp, 0) * numbers[1] : 0;
        if (stride_bits % (8 * alignment) != 0) {
            throw stop(0, TileProblem::kStride, strides.at(each.warp, 0));
        }
        for (u32 lane = 0; lane < kWarp; ++lane) {
            const u64 line = places[size_t{2} * lane];
            const u32 giver = has_stride ? 0 : line % kWarp;
            const u64 start = bases.at(each.warp, giver) + displacement;
            if (has_stride && (bases.at(each.warp, lane) != bases.at(each.warp, 0) ||
                               strides.at(each.warp, lane) != strides.at(each.warp, 0))) {
                throw stop(lane, TileProblem::kDiffers, strides.at(each.warp, lane) != strides.at(each.warp, 0));
            }
            if (!has_stride && bases.undefined_lanes({each.warp, 1U << giver}) != 0) {
                wave.use({group.at, {{each.warp, 1U << giver}}}, op, op.sources[0], Use::kAddress);
            }
            if ((start & (alignment - 1)) != 0) {
                throw stop(giver, TileProblem::kStart, start % alignment);
            }
            addresses.push_back(start + line * (stride_bits / 8) + places[size_t{2} * lane + 1]);
        }
    }
    wave.set(group, op.targets[0], [next = addresses.begin()](u32 /*warp*/, u32 /*lane*/) mutable { return *next++; });
}

// As `__syncwarp` does, for lanes that are together already.
void order(Wave& wave, const Group& group, const Op& op) {
    ++wave.time;
    for (size_t n = 0; wave.shadow && n < group.warps.size(); ++n) {
        wave.shadow->warp_barrier(wave.place_of[group.warps[n].warp], group.warps[n].warp);
    }
    if (wave.pass.traces_order()) {
        wave.pay_for_trace();
        wave.machine.events.begin(Event::kWarpMeeting, wave.time, group.site(op).number(), true);
        for (const WarpLanes each : group.warps) {
            wave.charge(kWarp, wave.pass.profiles() ? 0 : 500);  // Python follows each lane.
            wave.machine.events.add(wave.thread(each.warp, 0), kAllLanes, kAllLanes);
        }
    }
}

}  // namespace

std::optional<u32> matrix_cost(const Op& op) {
    const size_t given = bytes_in(op.sources);
    const size_t made = bytes_in(op.targets);
    if (op.numbers.empty() || op.numbers[0] > static_cast<u64>(MatrixStep::kMultiply) ||
        std::max(given, made) > kMaxTileBytes) {
        return std::nullopt;
    }
    const std::span<const u64> numbers = numbers_of(op);
    const auto is_size = [](u64 bytes, u64 most) { return std::has_single_bit(bytes) && bytes <= most; };
    const auto costs = [](bool is_valid, u32 cost) { return is_valid ? std::optional(cost) : std::nullopt; };
    switch (static_cast<MatrixStep>(op.numbers[0])) {
        case MatrixStep::kOrder:
            return costs(given + made == 0, 6);
        case MatrixStep::kLocate:
            return costs(op.targets.size() == 1 && (op.sources.size() == 1 || op.sources.size() == 2) &&
                             numbers.size() == 3 + 2 * kWarp && is_size(numbers[2], kMaxAccessBytes),
                         150);
        case MatrixStep::kPermute:
            return costs(numbers.size() > 1 && is_size(numbers[0], sizeof(u64)) &&
                             (numbers.size() - 1) * numbers[0] == made &&
                             std::ranges::max(numbers.subspan(1)) < given / numbers[0],
                         30 + numbers.size() / 2);
        default:
            if (numbers.size() != Product::kNumbers) {
                return std::nullopt;
            }
            const Product product(numbers);
            return costs(product.is_valid() && given == product.a_bytes() + product.b_bytes() + product.c_bytes() &&
                             made == product.d_bytes(),
                         product.cost());
    }
}

void run_matrix_step(Wave& wave, const Group& group, const Op& op) {
    for (const WarpLanes each : group.warps) {
        if (each.mask != kAllLanes) {
            throw Stop(Why::kBadTile, group.site(op).number(), wave.first_thread(each), TileProblem::kPartialWarp,
                       ~each.mask, wave.existing_lanes(each.warp));
        }
    }
    std::array{order, locate, permute, multiply}[op.numbers[0]](wave, group, op);
}

}  // namespace warpgrade
