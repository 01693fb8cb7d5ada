// Operations in which the lanes of a warp meet: shuffles, votes, matches, reductions and `__syncwarp`.
#include <algorithm>

#include "ops.h"

namespace warpgrade {
namespace {

using Row = std::array<u32, kWarp>;

// One warp's lanes of all the parties, with their operands and results.
struct Meeting {
    explicit Meeting(u32 warp) : warp(warp) {}

    // The rows mean nothing for lanes that are not present.
    u32 warp;
    u32 undefined = 0;
    Teams teams;
    std::array<u64, kWarp> values;
    Row lane_operand, bounds;  // Of a shuffle.
    std::array<Row, 2> results;
};

class WarpOperation {
public:
    WarpOperation(Wave& wave, std::span<Waiters> parties)
        : wave_(wave),
          parties_(parties),
          site_(parties[0].group.at.end()),
          mode_(static_cast<WarpMode>(site_.op->numbers[0])) {}

    void run() {
        ++wave_.time;
        for (const Waiters& party : parties_) {
            gather(party.group);
        }
        tell();
        if (mode_ == WarpMode::kSync) {
            return;
        }
        for (Meeting& each : meetings_) {
            each.teams.each(
                [&](u32 team, u32 /*mask*/) { mode_ <= WarpMode::kIndex ? shuffle(each, team) : combine(each, team); });
        }
        for (Waiters& party : parties_) {
            deliver(party.group);
        }
    }

private:
    Meeting& meeting_of(u32 warp) {
        if (meetings_.empty() || meetings_.back().warp < warp) {
            return meetings_.emplace_back(warp);
        }
        auto found = std::ranges::lower_bound(meetings_, warp, {}, &Meeting::warp);
        return found->warp == warp ? *found : *meetings_.emplace(found, warp);
    }

    // The first operand carries its undefined bits along. The others of a shuffle choose its lane.
    void gather(const Group& group) {
        const Op& op = group.at.code().end();
        wave_.bind(*group.at.frame);
        meetings_.reserve(group.warps.size());
        for (size_t n = 2; n < op.sources.size(); ++n) {
            wave_.use(group, op, op.sources[n], Use::kAddress);
        }
        for (const WarpLanes each : group.warps) {
            Meeting& meeting = meeting_of(each.warp);
            const bool is_first = meeting.teams.present == 0;
            if (is_first) {
                meeting.results = {};
            }
            meeting.teams.add(wave_[op.sources[0]].rows().of<u32>(each.warp), each.mask);
            const auto take = [&](auto& into, const auto* row) {
                take_lanes(into, row, is_first ? kAllLanes : each.mask);
            };
            if (op.sources.size() > 1) {
                const Register& first = wave_[op.sources[1]];
                first.is_wide() ? take(meeting.values, first.rows().of<u64>(each.warp))
                                : take(meeting.values, first.rows().of<u32>(each.warp));
                for (const u32 lane : LanesOf{first.undefined_lanes(each)}) {
                    given_[each.warp].set(lane, first.garbage(each.warp).bits[lane],
                                          first.garbage(each.warp).origins[lane]);
                    meeting.undefined |= 1U << lane;
                }
            }
            if (op.sources.size() > 2) {
                take(meeting.lane_operand, wave_[op.sources[2]].rows().of<u32>(each.warp));
                take(meeting.bounds, wave_[op.sources[3]].rows().of<u32>(each.warp));
            }
        }
    }

    void tell() {
        const bool orders_memory = mode_ == WarpMode::kSync;
        for (size_t n = 0; orders_memory && wave_.shadow && n < meetings_.size(); ++n) {
            const Meeting& each = meetings_[n];
            if (each.teams.team_of(lowest(each.teams.present)) == wave_.existing_lanes(each.warp)) {
                wave_.shadow->warp_barrier(wave_.place_of[each.warp], each.warp);
            }
        }
        if (!wave_.pass.traces_order()) {
            return;
        }
        Events& events = wave_.machine.events;
        wave_.pay_for_trace();
        events.begin(Event::kWarpMeeting, wave_.time, site_.number(), orders_memory);
        // Of a student's shuffle or vote, only the time and the place matter.
        for (size_t n = 0; (orders_memory || site_.in_library()) && n < meetings_.size(); ++n) {
            const Meeting& each = meetings_[n];
            wave_.charge(kWarp, wave_.pass.profiles() ? 0 : 500);  // Python follows each lane.
            each.teams.each([&](u32 team, u32 mask) { events.add(wave_.thread(each.warp, 0), team, mask); });
        }
    }

    template <WarpMode kMode>
    static void choose_sources(const Meeting& meeting, Row& sources, Row& in_range) {
        for (s32 lane = 0; lane < static_cast<s32>(kWarp); ++lane) {
            const auto operand = static_cast<s32>(meeting.lane_operand[lane] % kWarp);
            const auto segment = static_cast<s32>((meeting.bounds[lane] >> 8) % kWarp);
            const s32 bound = (lane & segment) | (static_cast<s32>(meeting.bounds[lane] % kWarp) & ~segment);
            const s32 wanted = kMode == WarpMode::kUp      ? lane - operand
                               : kMode == WarpMode::kDown  ? lane + operand
                               : kMode == WarpMode::kIndex ? (lane & segment) | (operand & ~segment)
                                                           : lane ^ operand;
            const bool is_inside = kMode == WarpMode::kUp ? wanted >= bound : wanted <= bound;
            in_range[lane] = is_inside ? 1 : 0;
            sources[lane] = is_inside ? wanted : lane;
        }
    }

    void shuffle(Meeting& meeting, u32 team) {
        Row sources;
        Row in_range;
        (mode_ == WarpMode::kUp      ? choose_sources<WarpMode::kUp>
         : mode_ == WarpMode::kDown  ? choose_sources<WarpMode::kDown>
         : mode_ == WarpMode::kIndex ? choose_sources<WarpMode::kIndex>
                                     : choose_sources<WarpMode::kButterfly>)(meeting, sources, in_range);
        u32 absent = 0;
        if (team == kAllLanes) {
            std::ranges::transform(sources, meeting.results[0].begin(), [&](u32 lane) { return meeting.values[lane]; });
            meeting.results[1] = in_range;
        }
        for (const u32 lane : LanesOf{team == kAllLanes ? 0 : team}) {
            absent |= has(team, sources[lane]) ? 0 : 1U << lane;
            meeting.results[0][lane] = has(team, sources[lane]) ? meeting.values[sources[lane]] : 0;
            meeting.results[1][lane] = in_range[lane];
        }
        for (const u32 lane : LanesOf{meeting.undefined != 0 ? team : 0}) {
            if (const Garbage& given = given_[meeting.warp]; has(given.lanes, sources[lane])) {
                made_[meeting.warp].set(lane, given.bits[sources[lane]], given.origins[sources[lane]]);
            }
        }
        if (absent != 0 && wave_.machine.memory.tracks_undefined && !site_.is_inside_an_algorithm()) {
            const u16 origin = wave_.pass.number({OriginKind::kAbsentLane, site_.number(), 0});
            for (const u32 lane : LanesOf{absent}) {
                made_[meeting.warp].set(lane, kAllLanes, origin);
            }
        }
    }

    [[nodiscard]] u32 vote(u32 yes, u32 team) const {
        if (mode_ == WarpMode::kBallot) {
            return yes;
        }
        return static_cast<u32>(mode_ == WarpMode::kAny ? yes != 0
                                                        : yes == team || (yes == 0 && mode_ == WarpMode::kUniform));
    }

    // A vote is undefined only where the undefined lanes could swing it. Anything else is spoilt by one such lane.
    void combine(Meeting& meeting, u32 team) {
        const auto lanes_where = [&](auto holds) {
            u32 lanes = 0;
            for (const u32 lane : LanesOf{team}) {
                lanes |= holds(meeting.values[lane]) ? 1U << lane : 0;
            }
            return lanes;
        };
        const u32 unsure = meeting.undefined & team;
        u64 bits = kAllLanes;
        u64 result = meeting.values[lowest(team)];
        if (mode_ <= WarpMode::kBallot) {
            Row votes;
            std::ranges::copy(meeting.values, votes.begin());
            const u32 yes = ballot(votes.data()) & team;
            result = vote(yes, team);
            bits = vote(yes & ~unsure, team) ^ vote(yes | unsure, team);
        }
        for (const u32 lane : LanesOf{mode_ == WarpMode::kReduce ? team & (team - 1) : 0}) {
            result = site_.op->update(result, meeting.values[lane], 0) & kAllLanes;
        }
        u16 origin = 0;
        for (const u32 lane : LanesOf{unsure}) {
            origin = std::max(origin, given_[meeting.warp].origins[lane]);
        }
        const bool matches = mode_ == WarpMode::kMatchAny || mode_ == WarpMode::kMatchAll;
        if (team == kAllLanes && unsure == 0 && !matches) {
            meeting.results[0].fill(result);
            return;
        }
        for (const u32 lane : LanesOf{team}) {
            if (matches) {
                const u32 alike = lanes_where([&](u64 value) { return value == meeting.values[lane]; });
                result = mode_ == WarpMode::kMatchAny || alike == team ? alike : 0;
                meeting.results[1][lane] = static_cast<u32>(alike == team);
            }
            meeting.results[0][lane] = result;
            if (unsure != 0) {
                made_[meeting.warp].set(lane, bits, origin);
            }
        }
    }

    void deliver(Group& group) {
        const Op& op = group.at.code().end();
        wave_.take_up(group);
        for (size_t n = 0; n < op.targets.size(); ++n) {
            const Target target = wave_.open(group, op.targets[n]);
            auto meeting = meetings_.begin();
            for (const WarpLanes each : group.warps) {
                meeting = std::ranges::find(meeting, meetings_.end(), each.warp, &Meeting::warp);
                copy_octets<sizeof(Row)>(target.rows.of<u32>(each.warp), meeting->results[n].data());
                const auto found = made_.find(each.warp);
                if (found != made_.end() && (n == 0 || mode_ == WarpMode::kMatchAll)) {
                    Garbage& own = wave_.garbage.emplace_back(found->second);
                    own.warp = each.warp;
                    own.lanes &= each.mask;
                }
            }
            Wave::close(group, target);
            wave_.deliver_garbage(*target.held);
        }
    }

    Wave& wave_;
    std::span<Waiters> parties_;
    Site site_;
    WarpMode mode_;
    std::vector<Meeting> meetings_;
    std::map<u32, Garbage> given_, made_;  // By warp.
};

}  // namespace

bool arrive(Wave& wave, const Group& group) {
    const Site site = group.at.end();
    wave.use(group, *site.op, site.op->sources[0], Use::kBranch);
    bool is_complete = true;
    for (const WarpLanes each : group.warps) {
        Teams teams;
        teams.add(wave[site.op->sources[0]].rows().of<u32>(each.warp), each.mask);
        u32 omitted = 0;
        teams.each([&](u32 team, u32 mask) {
            omitted |= team & ~mask;
            is_complete &= (mask & wave.alive[each.warp] & ~team) == 0;
        });
        if (omitted != 0) {
            throw Stop(Why::kMaskOmitsCaller, site.number(), wave.thread(each.warp, lowest(omitted)),
                       teams.masks[lowest(omitted)]);
        }
    }
    return is_complete;
}

void meet(Wave& wave, std::span<Waiters> parties) {
    if (static_cast<WarpMode>(parties[0].group.at.code().end().numbers[0]) != WarpMode::kConverge) {
        WarpOperation(wave, parties).run();
    }
}

}  // namespace warpgrade
