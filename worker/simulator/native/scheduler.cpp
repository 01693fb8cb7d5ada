// Runs the resident blocks.
//
// The group at the lowest position goes first, so threads that part at a branch meet again where their paths do. A
// loop that polls memory gives way to the others, so that spin-waits finish. Blocks start in the order of their
// indices, once no resident thread can do more than poll.
//
// Backwards, threads that are about to try for a lock wait until no others can run, and the highest go first. So each
// of two contenders wins in one of the two schedules, whichever's code comes first.
#include <algorithm>

#include "ops.h"

namespace warpgrade {
namespace {

// As in `program/program.py`.
constexpr u64 kFirstFunction = 0x1000;
constexpr u64 kFunctionStep = 16;
constexpr u32 kMaxUncounted = 1U << 20;

// Groups, the lowest last. Those at one position are one.
class Queue {
public:
    [[nodiscard]] bool empty() const { return groups_.empty(); }
    [[nodiscard]] size_t size() const { return groups_.size(); }
    [[nodiscard]] Position lowest() const { return groups_.back().at; }

    void add(Group group) {
        const auto found = std::ranges::lower_bound(groups_, group.at, std::greater(), &Group::at);
        if (found == groups_.end() || found->at != group.at) {
            groups_.insert(found, std::move(group));
            return;
        }
        merged_.clear();
        auto next = group.warps.begin();
        for (WarpLanes each : found->warps) {
            for (; next != group.warps.end() && next->warp < each.warp; ++next) {
                merged_.push_back(*next);
            }
            each.mask |= next != group.warps.end() && next->warp == each.warp ? next++->mask : 0;
            merged_.push_back(each);
        }
        merged_.insert(merged_.end(), next, group.warps.end());
        std::swap(found->warps, merged_);
    }

    Group take(bool highest = false) {
        const auto chosen = highest ? groups_.begin() : groups_.end() - 1;
        Group group = std::move(*chosen);
        groups_.erase(chosen);
        return group;
    }

private:
    std::vector<Group> groups_;
    Warps merged_;
};

}  // namespace

class Scheduler {
public:
    Scheduler(Wave& wave, u64 first_block) : wave_(wave), next_block_(first_block), profiles_(wave.pass.profiles()) {
        for (u32 place = wave.places; place-- > 0;) {
            free_places_.push_back(place);
        }
    }

    void run() {
        while (prepare()) {
            Group group = ready_.take();
            wave_.take_up(group);
            wave_.charge(group.warps.size() * kWarp, 6 + ready_.size() / 8);
            try {
                run(group);
            } catch (const Stop&) {
                wave_.account(group);
                throw;
            }
        }
    }

private:
    // Sees that some group is ready, unless all have ended.
    bool prepare() {
        if (ready_.empty() && !wave_.waiting.empty()) {
            for (Waiters& each : wave_.waiting.release()) {
                each.group.at.block = each.group.at.code().successors[0];
                ready_.add(std::move(each.group));
            }
        }
        may_contend_ = ready_.empty() && !contenders_.empty();
        if (may_contend_) {
            ready_.add(contenders_.take(true));
        }
        if (ready_.empty() && wave_.blocks_waiting != 0 && !free_places_.empty()) {
            admit();
        }
        if (ready_.empty() && !resting_.empty()) {
            wake();
        }
        if (ready_.empty() && !wave_.waiting.empty()) {
            throw wave_.waiting.deadlock();
        }
        return !ready_.empty();
    }

    void admit() {
        std::ranges::sort(free_places_, std::greater());
        Group group{{&wave_.pass.root, 0}, {}};
        for (; wave_.blocks_waiting != 0 && !free_places_.empty(); --wave_.blocks_waiting, free_places_.pop_back()) {
            const u32 place = free_places_.back();
            wave_.admit(place, next_block_++);
            for (u32 warp = place * wave_.warps_per_block; warp < (place + 1) * wave_.warps_per_block; ++warp) {
                group.warps.push_back({warp, wave_.alive[warp]});
            }
        }
        wave_.changed();
        wave_.take_up(group);
        enter(wave_, group, wave_.pass.root);
        ready_.add(std::move(group));
    }

    void wake() {
        std::vector<Position> latches;
        std::ranges::transform(resting_, std::back_inserter(latches), &std::pair<Position, Group>::first);
        std::ranges::sort(latches);
        if (std::ranges::adjacent_find(latches) == latches.end()) {
            wave_.loops.check_idle(latches, wave_.waiting.some_site());
        }
        for (auto& [latch, group] : std::exchange(resting_, {})) {
            ready_.add(std::move(group));
        }
    }

    void put_down(Queue& queue, Group& group) {
        wave_.account(group);
        queue.add(std::move(group));
    }

    // Until the group parts, waits, exits or meets another.
    void run(Group& group) {
        const u64 lanes = group.warps.size() * kWarp;
        while (true) {
            const Block& block = group.at.code();
            if (block.swap != nullptr && wave_.launch.backwards != 0 && holds_back(group, *block.swap)) {
                return put_down(contenders_, group);
            }
            if (profiles_) {
                count_visit(group);
            }
            for (const Op* op = block.ops.data(); op != &block.end(); ++op) {
                if (op->kind == Kind::kCompute) {
                    compute(wave_, group, *op);
                } else if (op->kind == Kind::kLoad) {
                    load(wave_, group, *op);
                } else if (op->kind == Kind::kStore) {
                    store(wave_, group, *op);
                } else {
                    run_step(wave_, group, *op);
                }
            }
            group.ran += block.length;
            wave_.issued += block.length;
            wave_.charge(lanes, block.cost);
            if (wave_.work > wave_.work_allowed) {
                throw Stop(Why::kTooMuchWork);
            }
            if (!end(group, block)) {
                return;
            }
            if (!ready_.empty() && ready_.lowest() <= group.at) {
                return put_down(ready_, group);
            }
        }
    }

    bool holds_back(const Group& group, const Op& swap) {
        const bool is_lock = (group.site(swap).use() & kDecidesBranch) != 0;
        return !std::exchange(may_contend_, false) && !group.is_alone && is_lock;
    }

    Visits& visits(const Group& group) { return wave_.visits_[{group.at.frame->id, group.at.block}]; }

    void count_visit(const Group& group) {
        Visits& counts = visits(group);
        counts.warps += group.warps.size();
        counts.lanes += group.size();
        for (const WarpLanes each : group.warps) {
            const u64 lane = wave_.pass.survey.longest_thread - wave_.thread(each.warp, 0);
            counts.by_longest_thread += lane < kWarp && has(each.mask, lane) ? 1 : 0;
        }
    }

    // These say whether the group goes on as it is.
    bool end(Group& group, const Block& block) {
        const Op& op = block.end();
        switch (op.kind) {
            case Kind::kBranch:
                return op.sources.empty() ? go(group, block.successors[0]) : branch(group, block);
            case Kind::kCall:
                return call(group, op);
            case Kind::kReturn:
            case Kind::kExit:
                return finish(group, op);
            default:
                return synchronise(group, block);
        }
    }

    bool synchronise(Group& group, const Block& block) {
        const Op& op = block.end();
        if (op.kind == Kind::kNamedBarrier) {
            wave_.waiting.named.arrive(group);
        }
        if (op.kind == Kind::kWarp      ? !arrive(wave_, group)
            : op.kind == Kind::kBarrier ? !group.is_alone
                                        : op.numbers[0] != 0) {
            wave_.waiting.add(std::move(group));
            return false;
        }
        if (op.kind != Kind::kNamedBarrier) {
            Waiters party{std::move(group), wave_.time};
            (op.kind == Kind::kWarp ? meet : pass_barrier)(wave_, {&party, 1});
            group = std::move(party.group);
        }
        group.at.block = block.successors[0];
        return true;
    }

    bool branch(Group& group, const Block& block) {
        const Op& op = block.end();
        wave_.use(group, op, op.sources[0], Use::kBranch);
        const Register& choices = wave_[op.sources[0]];
        if (op.numbers[0] != 0) {
            const u64 last = block.successors.size() - 1;
            auto ways = divide(group, [&](u32 warp, u32 lane) { return std::min(choices.at(warp, lane), last); });
            wave_.charge(group.warps.size() * kWarp, 200);
            return ways.size() == 1 ? go(group, block.successors[ways.begin()->first]) : split(group, ways);
        }
        taken_.resize(group.warps.size());
        u32 some = 0;
        u32 others = 0;
        const u32 in_every_warp = choices.is_uniform() ? ballot(choices.rows().of<u32>(0)) : 0;
        for (size_t n = 0; n < group.warps.size(); ++n) {
            const WarpLanes each = group.warps[n];
            taken_[n] = (choices.is_uniform() ? in_every_warp : ballot(choices.rows().of<u32>(each.warp))) & each.mask;
            some |= taken_[n];
            others |= taken_[n] ^ each.mask;
        }
        if (some == 0 || others == 0) {
            return go(group, block.successors[some == 0 ? 0 : 1]);
        }
        std::array<std::pair<u64, Warps>, 2> ways{{{0, {}}, {1, {}}}};
        for (auto& [way, warps] : ways) {
            warps.reserve(group.warps.size());
            for (size_t n = 0; n < group.warps.size(); ++n) {
                if (const u32 mask = way == 0 ? taken_[n] ^ group.warps[n].mask : taken_[n]; mask != 0) {
                    warps.push_back({group.warps[n].warp, mask});
                }
            }
        }
        return split(group, ways);
    }

    template <class Ways>
    bool split(Group& group, Ways& ways) {
        wave_.account(group);
        if (profiles_) {
            std::map<u32, u32> shares;
            for (const auto& [way, warps] : ways) {
                std::ranges::for_each(warps,
                                      [&](WarpLanes each) { visits(group).divergent += ++shares[each.warp] == 2; });
            }
        }
        for (size_t n = 0; !wave_.last_split.empty() && n < group.warps.size(); ++n) {
            for (const u32 lane : LanesOf{group.warps[n].mask}) {
                wave_.last_split[group.warps[n].warp * kWarp + lane] = group.at.end();
            }
        }
        for (auto& [way, warps] : ways) {
            if (Group part{group.at, std::move(warps)}; go(part, group.at.code().successors[way])) {
                ready_.add(std::move(part));
            }
        }
        return false;
    }

    bool go(Group& group, u32 target) {
        const Position latch = group.at;
        group.at.block = target;
        if (target > latch.block) {
            return true;
        }
        if (wave_.pass.is_given_up.load(std::memory_order_relaxed)) {
            throw Redo{Redo::kOnOneThread};
        }
        if (group.ran > kMaxUncounted) {
            wave_.account(group);
        }
        if (!wave_.loops.lap(group, latch)) {
            return true;
        }
        if (group.is_alone && (wave_.blocks_waiting == 0 || free_places_.empty())) {
            wave_.loops.check_idle({&latch, 1}, {});
            return true;
        }
        wave_.account(group);
        resting_.emplace_back(latch, std::move(group));
        return false;
    }

    bool call(Group& group, const Op& op) {
        if (op.numbers[0] != 0) {
            enter(wave_, group, frame_for(wave_, group, op.numbers[0] - 1));
            return true;
        }
        wave_.use(group, op, op.sources.back(), Use::kAddress);
        const Register& addresses = wave_[op.sources.back()];
        wave_.account(group);
        wave_.charge(group.warps.size() * kWarp, 200);
        for (auto& [address, warps] : divide(group, [&](u32 warp, u32 lane) { return addresses.at(warp, lane); })) {
            Group part{group.at, std::move(warps)};
            const u64 function = (address - kFirstFunction) / kFunctionStep;
            if (function >= wave_.machine.limits.functions || address % kFunctionStep != 0) {
                throw Stop(Why::kBadAccess, group.at.end().number(), wave_.first_thread(part.warps[0]),
                           Problem::kBadCall, address);
            }
            wave_.take_up(part);
            enter(wave_, part, frame_for(wave_, part, function));
            ready_.add(std::move(part));
        }
        return false;
    }

    bool finish(Group& group, const Op& op) {
        if (group.at.frame->caller != nullptr && op.kind == Kind::kReturn) {
            leave(wave_, group);
            return true;
        }
        wave_.account(group);
        for (const WarpLanes each : group.warps) {
            const u32 place = wave_.place_of[each.warp];
            wave_.alive[each.warp] &= ~each.mask;
            wave_.alive_count -= std::popcount(each.mask);
            if ((wave_.alive_in[place] -= std::popcount(each.mask)) == 0) {
                wave_.retire(place);
                free_places_.push_back(place);
            }
        }
        return false;
    }

    Wave& wave_;
    u64 next_block_;
    bool profiles_;
    bool may_contend_ = false;
    Queue ready_, contenders_;
    std::vector<std::pair<Position, Group>> resting_;  // Loops that have given way, with their latches.
    std::vector<u32> free_places_, taken_;
};

void Wave::run(u64 first_block, u64 end_block) {
    blocks_waiting = end_block - first_block;
    work = issued = 0;
    is_watching = has_polled = has_polled_global = false;
    loops.clear();
    Scheduler(*this, first_block).run();
}

}  // namespace warpgrade
