// Blocks coming and going.
#include "wave.h"

#include <algorithm>

namespace warpgrade {
namespace {

constexpr u64 kMaxBytes = 768U << 20;
constexpr size_t kMaxTraceWords = 15'000'000;
constexpr u64 kEventCost = 200'000;
constexpr u64 kWordCost = 3000;

}  // namespace

Wave::Wave(Pass& pass, u32 places)
    : pass(pass),
      launch(pass.launch),
      machine(pass.machine),
      places(places),
      warps_per_block((launch.block_size() + kWarp - 1) / kWarp),
      warps(places * warps_per_block),
      block_at(places),
      place_of(warps),
      alive(warps),
      alive_in(places),
      instructions(size_t{warps} * kWarp),
      warp_instructions(warps),
      was_used_(places) {
    for (u32 warp = 0; warp < warps; ++warp) {
        place_of[warp] = warp / warps_per_block;
    }
    registers_[static_cast<size_t>(Pool::kSpecial)].resize(kSpecialRegisters);
    const bool checks = launch.checks_ordering != 0;
    if (pass.mode == Mode::kApart ? checks || launch.blocks() > places : pass.mode == Mode::kSurvey && checks) {
        shadow.emplace(pass, places, warps_per_block);
    }
    if (pass.mode != Mode::kApart && checks) {
        last_store.resize(instructions.size());
        last_split.resize(instructions.size());
    }
}

void Wave::take_room(u64 bytes) {
    bytes_ += bytes;
    if (bytes_ > kMaxBytes) {
        throw Stop(Why::kTooMuchMemory);
    }
}

void Wave::admit(u32 place, u64 block) {
    block_at[place] = block;
    alive_in[place] = launch.block_size();
    alive_count += launch.block_size();
    for (u32 warp = place * warps_per_block; warp < (place + 1) * warps_per_block; ++warp) {
        alive[warp] = existing_lanes(warp);
    }
    charge(u64{warps_per_block} * kWarp,
           8 + pass.root.routine->stack_bytes / 4 + launch.shared_bytes / launch.block_size() / 4);
    for (const u32 number : LanesOf{specials_}) {
        fill_special(number, place, place);
    }
    if (was_used_[place]) {
        for (View* each : copied_views_) {
            renew_copies(*each, place);
        }
    }
    was_used_[place] = true;
}

void Wave::retire(u32 place) {
    const size_t first = size_t{place} * warps_per_block * kWarp;
    const auto lanes = [&](auto& by_lane) { return std::span(by_lane).subspan(first, launch.block_size()); };
    for (u32 warp = place * warps_per_block; warp < (place + 1) * warps_per_block; ++warp) {
        const u32 together = std::exchange(warp_instructions[warp], 0);
        u32* counts = &instructions[size_t{warp} * kWarp];
        for (u32 lane = 0; lane < kWarp; ++lane) {
            counts[lane] += together;
        }
    }
    u32 most = 0;
    for (const u32 count : lanes(instructions)) {
        most = std::max(most, count);
    }
    const u64 first_of_block = block_at[place] * launch.block_size();
    if (most > totals_.most_instructions ||
        (most == totals_.most_instructions && first_of_block < totals_.longest_thread)) {
        totals_.most_instructions = most;
        totals_.longest_thread =
            first_of_block + (std::ranges::find(lanes(instructions), most) - lanes(instructions).begin());
    }
    const auto clear = [&](auto& by_lane) {
        if (!by_lane.empty()) {
            std::ranges::fill(lanes(by_lane), std::remove_cvref_t<decltype(by_lane[0])>{});
        }
    };
    clear(instructions);
    clear(garbage_in_maths);
    clear(last_store);
    clear(last_split);
    std::erase_if(copies, [&](const Copy& each) { return place_of[each.warp] == place; });
    waiting.named.forget(place);
    if (shadow) {
        shadow->fold(place);
    }
}

void Wave::conclude(Totals& totals) {
    for (u32 place = 0; place < places; ++place) {
        if (alive_in[place] != 0) {
            if (pass.mode == Mode::kApart) {
                shadow.reset();
            }
            retire(place);
        }
    }
    if (totals_.most_instructions > totals.most_instructions) {
        totals.most_instructions = totals_.most_instructions;
        totals.longest_thread = totals_.longest_thread;
    }
    totals.time = time;
    for (const auto& [slot, each] : views_) {
        if (each.space == Space::kGlobal && !each.allocation->is_heap()) {
            Traffic& sum = totals.traffic[slot];
            sum.bytes_read += each.traffic.bytes_read;
            sum.note_store(each.traffic.at, each.traffic.store);
        }
    }
    for (const auto& [key, threads] : undefined_uses_) {
        machine.events.begin(Event::kUndefinedUse, time, std::get<2>(key), std::get<0>(key), std::get<1>(key));
        for (const u64 each : threads) {
            machine.events.add(each);
        }
    }
    if (!history.empty()) {
        machine.events.begin(Event::kHistory);
        machine.events.add_all(std::exchange(history, {}));
    }
    for (const auto& [at, counts] : visits_) {
        machine.events.begin(Event::kVisits, at.first, at.second, counts.warps, counts.lanes, counts.by_longest_thread,
                             counts.divergent);
    }
}

void Wave::tell_threads(const Warps& threads) {
    for (const WarpLanes each : threads) {
        const u64 first = thread(each.warp, 0);
        for (const u32 lane : LanesOf{each.mask}) {
            machine.events.add(first + lane);
        }
    }
}

void Wave::pay_for_trace() {
    const size_t words = machine.events.words().size();
    if (words > kMaxTraceWords) {
        throw Stop(Why::kTooManyAccesses);
    }
    // A profile is made of one small case, whose work is compared with that of the others.
    work += pass.profiles() ? 0 : kEventCost + kWordCost * (words - std::exchange(words_paid_, words));
}

void Wave::account(Group& group) {
    const u32 ran = std::exchange(group.ran, 0);
    for (const WarpLanes each : group.warps) {
        if (each.mask == kAllLanes) {
            warp_instructions[each.warp] += ran;
            continue;
        }
        u32* counts = &instructions[size_t{each.warp} * kWarp];
        for (u32 lane = 0; lane < kWarp; ++lane) {
            counts[lane] += (each.mask & kLaneBits[lane]) != 0 ? ran : 0;
        }
    }
}

bool Wave::is_over_limit(const Group& group) const {
    if (launch.thread_limit == 0 || issued <= launch.thread_limit) {
        return false;
    }
    u32 most = 0;
    for (const WarpLanes each : group.warps) {
        const u32* counts = &instructions[size_t{each.warp} * kWarp];
        const u32 together = warp_instructions[each.warp];
        for (u32 lane = 0; lane < kWarp; ++lane) {
            most = std::max(most, (each.mask & kLaneBits[lane]) != 0 ? counts[lane] + together : 0);
        }
    }
    return u64{most} + group.ran > launch.thread_limit;
}

}  // namespace warpgrade
