// The blocks that are resident together, and everything about their threads.
//
// A block has a place among them, and its warps are numbered from its place. One thread of the host runs a wave.
#pragma once

#include <optional>
#include <set>

#include "loops.h"
#include "shadow.h"
#include "waiting.h"

namespace warpgrade {

// An atomic update of global memory, put off so that updates land in the order of their blocks.
struct PutOff {
    u8* cell;
    const Op* op;
    u64 first, second;
};

// One thread's asynchronous copy, which has yet to land.
struct Copy {
    Site site;
    View* view;
    u32 warp, lane, offset;
    u32 commits;  // How many groups the thread has committed since.
    u64 began;
    std::array<u8, kMaxAccessBytes> data, undefined;
    std::array<u16, kMaxAccessBytes> origins;
};

struct Visits {
    u64 warps = 0, lanes = 0, by_longest_thread = 0, divergent = 0;
};

// Rows that an op is about to write. Where other lanes must keep their values, they are a scratch register's.
struct Target {
    Register* held;
    Rows rows;
    std::span<const WarpLanes> warps;  // Just one where all share a row.
    bool is_scratch;
};

class Wave {
public:
    Wave(Pass& pass, u32 places);

    // Runs these blocks to their end, each as soon as it has a place. In `scheduler.cpp`.
    void run(u64 first_block, u64 end_block);
    // After the last run, however it ended.
    void conclude(Totals& totals);

    Pass& pass;
    const Launch& launch;
    Machine& machine;
    const u32 places, warps_per_block, warps;

    std::vector<u64> block_at;  // By place.
    std::vector<u32> place_of;  // By warp.
    std::vector<u32> alive;     // By warp.
    std::vector<u32> alive_in;  // By place.
    u32 alive_count = 0;
    u64 blocks_waiting = 0;  // For a place.

    [[nodiscard]] u32 rank(u32 warp, u32 lane) const {
        return (warp - place_of[warp] * warps_per_block) * kWarp + lane;
    }
    [[nodiscard]] u64 thread(u32 warp, u32 lane) const {
        return block_at[place_of[warp]] * launch.block_size() + rank(warp, lane);
    }
    [[nodiscard]] u64 first_thread(WarpLanes lanes) const { return thread(lanes.warp, lowest(lanes.mask)); }
    [[nodiscard]] u32 existing_lanes(u32 warp) const {
        return ones(std::min(launch.block_size() - rank(warp, 0), kWarp));
    }
    void tell_threads(const Warps& threads);

    // Progress. Nothing here looks at a clock.
    u64 work = 0, work_allowed = 0;
    u64 issued = 0;
    u64 time = 0;              // Counts events.
    u64 changes = 0;           // Of anything that another thread could see.
    bool is_watching = false;  // Whether it matters if a store changes anything.
    bool has_polled = false;   // Some thread has read a flag since a loop last gave way.
    bool has_polled_global = false;
    // A thread's count is the sum of these, of which the second serves while a warp stays together.
    std::vector<u32> instructions, warp_instructions;

    void charge(u64 lanes, u64 cost) { work += cost * (lanes + kOverhead); }
    void changed() {
        ++changes;
        is_watching = false;
    }
    // Before each event of a trace, so that none is cut short. Python's time to read them counts as work.
    void pay_for_trace();
    void account(Group& group);
    [[nodiscard]] bool is_over_limit(const Group& group) const;

    // Registers, in `registers.cpp`. Operands are those of the frame that was last taken up.
    void take_up(Group& group);
    void bind(const Frame& frame);
    [[nodiscard]] Register& operator[](Operand operand) const {
        return *pools_[static_cast<size_t>(operand.pool)][operand.index];
    }
    Target open(const Group& group, Operand operand, bool is_uniform = false) {
        Register& held = (*this)[operand];
        const bool is_own = operand.is_temporary() || group.is_alone;
        if (is_own && is_uniform) {
            held.make_uniform();
            return {&held, held.rows(), std::span(group.warps).first(1), false};
        }
        if (held.is_uniform()) {
            make_varying(held, !is_own);
        }
        const bool is_direct = is_own || group.is_whole;
        return {&held, is_direct ? held.rows() : scratch(held.is_wide()), group.warps, !is_direct};
    }
    // The values count as defined afterwards.
    static void close(const Group& group, const Target& target) {
        if (target.is_scratch || target.held->may_be_undefined()) {
            finish(group, target);
        }
    }
    void spoil(Register& held, const Garbage& given);
    // Spoils the register with what `garbage` has collected.
    void deliver_garbage(Register& held);
    // The value is about to matter. It counts as defined from here on, so that it is told once.
    void use(const Group& group, const Op& op, Operand operand, Use use) {
        if ((*this)[operand].may_be_undefined()) {
            use_undefined(group, op, (*this)[operand], use);
        }
    }
    void tell_undefined(u16 origin, Use use, Site site, const Warps& threads);
    template <class Value>
    void set(const Group& group, Operand operand, Value value_of) {
        const Target target = open(group, operand);
        for (const WarpLanes each : group.warps) {
            for (const u32 lane : LanesOf{each.mask}) {
                if (const u64 value = value_of(each.warp, lane); operand.is_wide) {
                    target.rows.of<u64>(each.warp)[lane] = value;
                } else {
                    target.rows.of<u32>(each.warp)[lane] = value;
                }
            }
        }
        close(group, target);
    }
    std::vector<Garbage> garbage;
    std::vector<u16> garbage_in_maths;  // By lane: the origin of what has steered the maths function that it is in.

    // Memory, in `views.cpp`. Null for a slot that holds nothing.
    View* view(u32 slot, Site site) {
        View* recent = seen_view(slot);
        return recent != nullptr ? recent : find_view(slot, site);
    }
    // Null also for one that has not been used lately.
    [[nodiscard]] View* seen_view(u32 slot) const {
        const auto& [its_slot, recent] = recent_views_[slot % recent_views_.size()];
        return its_slot == slot ? recent : nullptr;
    }
    // Ends the lives of the function's variables for these threads.
    void forget_variables(const Group& group);
    void note_what_is_known(u32 place);
    std::vector<Part> parts;
    std::optional<Shadow> shadow;
    std::vector<PutOff> put_off;
    std::vector<Copy> copies;
    std::set<u16> unwritten_reads;
    std::set<u64> row_overruns;  // By site.
    u64 printed_lines = 0, runtime_calls = 0;
    std::vector<u64> history;

    // For explaining a barrier that some threads skip. By lane, and empty where that is not checked.
    std::vector<u64> last_store;
    std::vector<Site> last_split;

    Waiting waiting{*this};
    Loops loops{*this};

private:
    // Starting an op costs as much as this many lanes.
    static constexpr u64 kOverhead = 96;

    friend class Scheduler;

    void admit(u32 place, u64 block);
    void retire(u32 place);
    void renew_copies(View& view, u32 place);
    void fill_special(u32 number, u32 first_place, u32 end_place);
    void make_varying(Register& held, bool keeps_values);
    void take_room(u64 bytes);
    Rows scratch(bool is_wide);
    static void finish(const Group& group, const Target& target);
    void use_undefined(const Group& group, const Op& op, Register& held, Use use);
    View* find_view(u32 slot, Site site);

    std::array<const std::unique_ptr<Register>*, static_cast<size_t>(Pool::kCount)> pools_{};
    std::array<Registers, static_cast<size_t>(Pool::kCount)> registers_;
    std::array<Register, 2> scratch_{Register(false), Register(true)};
    const Frame* bound_ = nullptr;
    u32 specials_ = 0;  // Those that have been filled.
    u64 bytes_ = 0;
    size_t words_paid_ = 0;

    std::map<u32, View> views_;
    std::vector<View*> copied_views_, shared_views_;
    std::array<std::pair<u32, View*>, 61> recent_views_{};
    std::vector<bool> was_used_;  // By place.

    Totals totals_;
    std::map<std::tuple<u16, Use, u64>, std::vector<u64>> undefined_uses_;  // The threads that it last was.
    std::map<std::pair<u32, u32>, Visits> visits_;                          // By frame and block.
};

}  // namespace warpgrade
