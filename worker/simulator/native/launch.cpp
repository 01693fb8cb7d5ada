// A launch means what its resident blocks do in step with one another. Most can be had far more cheaply:
//
// 1. Blocks run apart, on many threads of the host. If they prove independent and nothing is suspect, that is all.
// 2. Otherwise that is undone, and a survey runs them in step. If it suspects no cell, that is all.
// 3. Otherwise that is undone too, and the same schedule runs again, with a trace of the suspect cells for Python.
//
// Whatever goes wrong on many threads is done again on one, so nothing depends on their number.
#include <algorithm>
#include <condition_variable>
#include <thread>

#include "ops.h"

namespace warpgrade {
namespace {

// Small blocks run a few at a time, so that starting an op is shared among enough lanes.
constexpr u32 kLanesApart = 1024;
constexpr u64 kWorthThreads = 20'000'000;
constexpr u64 kMaxWaitingUpdates = 1U << 21;
// Passes that were given up for more detail may cost this many budgets.
constexpr u64 kMaxWaste = 3;

// Shares out the batches after the first, and applies their atomic updates in order.
class Team {
public:
    Team(Pass& pass, u32 places) : pass_(pass), places_(places) {}

    void run(Wave& own, Totals& totals) {
        pass_.is_parallel = true;
        {
            std::vector<std::jthread> others;
            try {
                while (others.size() + 1 < pass_.launch.os_threads) {
                    others.emplace_back([&] { help(totals); });
                }
            } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work.
            }
            attempt([&] { work(own); });
        }
        pass_.is_parallel = false;
        if (pass_.is_given_up) {
            throw Redo{redo_};
        }
    }

private:
    void help(Totals& totals) {
        attempt([&] {
            Wave wave(pass_, places_);
            work(wave);
            const std::scoped_lock lock(mutex_);
            wave.conclude(totals);
        });
    }

    template <class Work>
    void attempt(Work work) {
        Redo redo = Redo::kOnOneThread;
        try {
            return work();
        } catch (const Redo& thrown) {
            redo = thrown == Redo::kInMoreDetail ? thrown : redo;
        } catch (...) {  // NOLINT(bugprone-empty-catch): one thread meets it again, if it is more than bad luck.
        }
        const std::scoped_lock lock(mutex_);
        redo_ = pass_.is_given_up.exchange(true) ? redo_ : redo;
        has_moved_.notify_all();
    }

    void work(Wave& wave) {
        const u64 blocks = pass_.launch.blocks();
        const u64 batches = (blocks + places_ - 1) / places_;
        const u64 share = std::clamp<u64>(batches / pass_.launch.os_threads / 16, 1, 32);
        for (u64 first = 0; !pass_.is_given_up && (first = next_.fetch_add(share)) < batches;) {
            const u64 end = std::min(first + share, batches);
            for (u64 batch = first; batch < end; ++batch) {
                run_batch(wave, batch * places_, std::min((batch + 1) * places_, blocks));
            }
            hand_in(first, end, wave.put_off);
        }
    }

    void hand_in(u64 first, u64 end, std::vector<PutOff>& updates) {
        std::unique_lock lock(mutex_);
        has_moved_.wait(
            lock, [&] { return first == applied_ || waiting_updates_ < kMaxWaitingUpdates || pass_.is_given_up; });
        waiting_updates_ += updates.size();
        waiting_[first] = {end, std::exchange(updates, {})};
        for (auto next = waiting_.begin(); next != waiting_.end() && next->first == applied_;
             next = waiting_.erase(next)) {
            std::ranges::for_each(next->second.second, apply);
            waiting_updates_ -= next->second.second.size();
            applied_ = next->second.first;
        }
        has_moved_.notify_all();
    }

public:
    static void run_batch(Wave& wave, u64 first_block, u64 end_block) {
        Pass& pass = wave.pass;
        wave.work_allowed = pass.launch.work - std::min<u64>(pass.work, pass.launch.work);
        try {
            wave.run(first_block, end_block);
        } catch (...) {
            pass.work += wave.work;
            throw;
        }
        if ((pass.work += wave.work) > pass.launch.work) {
            throw Stop(Why::kTooMuchWork);
        }
    }

private:
    Pass& pass_;
    u32 places_;
    std::atomic<u64> next_ = 1;
    std::mutex mutex_;
    std::condition_variable has_moved_;
    Redo redo_ = Redo::kOnOneThread;
    u64 applied_ = 1, waiting_updates_ = 0;
    std::map<u64, std::pair<u64, std::vector<PutOff>>> waiting_;  // By first batch: the end, and the updates.
};

class Launcher {
public:
    Launcher(Machine& machine, const Launch& launch) : machine_(machine), launch_(launch) {}

    Totals run() {
        machine_.memory.begin_launch();
        machine_.events.clear();
        machine_.printed.clear();
        try {
            root_ = &machine_.root(launch_.function);
            run_passes();
        } catch (const Stop& thrown) {
            stop_ = thrown;
        }
        tell_footprints(machine_, launch_);
        totals_.work += machine_.memory.end_launch() / 2;
        for (const auto& [slot, traffic] : totals_.traffic) {
            machine_.events.begin(Event::kTraffic, slot, traffic.bytes_read,
                                  Site{traffic.store != nullptr ? traffic.at.frame : nullptr, traffic.store}.number());
        }
        if (stop_) {
            machine_.events.begin(Event::kStop, stop_->why);
            std::ranges::for_each(stop_->details, [&](u64 detail) { machine_.events.add(detail); });
        }
        return totals_;
    }

private:
    void run_passes() {
        if (launch_.profiles == 0 && settle(Mode::kApart) && is_final()) {
            return;
        }
        undo();
        settle(Mode::kSurvey);
        if (survey_.suspect_pages != 0 || launch_.profiles != 0 || survey_.has_children) {
            survey_.longest_thread = totals_.longest_thread;
            undo();
            settle(Mode::kTrace);
        }
        const bool is_too_long = stop_ && (stop_->why == Why::kTooMuchWork || stop_->why == Why::kTooManyAccesses);
        if (is_too_long && launch_.profiles == 0 && survey_.suspect_pages > survey_.sample.size()) {
            trace_sample();
        }
    }

    // A trace of many cells may end before it has seen any of them twice. The launch stays unchecked whatever this
    // finds.
    void trace_sample() {
        const std::optional<Stop> stop = stop_;
        const u64 work = totals_.work;
        auto all = survey_.by_slot;
        for (auto& [slot, suspects] : survey_.by_slot) {
            std::ranges::fill(suspects.cells, 0);
        }
        for (const auto& [slot, page] : survey_.sample) {
            survey_.by_slot[slot].cells[page] = all[slot].cells[page];
        }
        undo();
        settle(Mode::kTrace);
        stop_ = stop;
        totals_.work = work;
    }

    // Other blocks cannot help one that has used up its work. Any other stop is explained from the blocks in step.
    [[nodiscard]] bool is_final() const {
        return !stop_ || stop_->why == Why::kTooMuchWork || (stop_->why == Why::kEndless && stop_->details[3] != 0);
    }

    void undo() {
        machine_.memory.undo_pass();
        machine_.events.clear();
        machine_.printed.clear();
    }

    // Runs a pass until it has all the detail that it needs. False if the blocks cannot run apart.
    bool settle(Mode mode) {
        bool is_parallel = launch_.os_threads > 1;
        for (u64 waste = 0;;) {
            if (mode == Mode::kSurvey) {
                const bool hands_over = survey_.library_hands_over;
                survey_ = {};
                survey_.library_hands_over = hands_over;
            }
            Pass pass{machine_, launch_, survey_, mode, *root_};
            try {
                attempt(pass, is_parallel);
                return true;
            } catch (const Redo& redo) {
                if (redo == Redo::kInStep) {
                    return false;
                }
                waste = redo == Redo::kInMoreDetail ? waste + pass.work : 0;
                if (redo == Redo::kOnOneThread || waste > kMaxWaste * launch_.work) {
                    if (!std::exchange(is_parallel, false)) {
                        throw Stop(Why::kTooMuchWork);
                    }
                    waste = 0;
                }
            }
            undo();
        }
    }

    void attempt(Pass& pass, bool is_parallel) {
        const u64 blocks = launch_.blocks();
        const u32 block_lanes = (launch_.block_size() + kWarp - 1) / kWarp * kWarp;
        const u64 together = pass.mode == Mode::kApart ? std::max(kLanesApart / block_lanes, 1U) : blocks;
        const u32 places = std::min({blocks, together, launch_.resident});
        totals_ = {};
        stop_.reset();
        Wave wave(pass, places);
        try {
            Team::run_batch(wave, 0, pass.mode == Mode::kApart ? places : blocks);
            if (pass.mode == Mode::kApart && is_parallel && pass.work * (blocks / places - 1) > kWorthThreads) {
                Team(pass, places).run(wave, totals_);
            } else {
                for (u64 first = places; pass.mode == Mode::kApart && first < blocks; first += places) {
                    Team::run_batch(wave, first, std::min(first + places, blocks));
                }
            }
        } catch (const Stop& thrown) {
            stop_ = thrown;
        } catch (const std::bad_alloc&) {
            stop_ = Stop(Why::kTooMuchMemory);
        }
        wave.conclude(totals_);
        totals_.work = pass.work;
    }

    Machine& machine_;
    const Launch& launch_;
    const Frame* root_ = nullptr;
    Survey survey_;
    Totals totals_;
    std::optional<Stop> stop_;
};

}  // namespace

Totals run_launch(Machine& machine, const Launch& launch) { return Launcher(machine, launch).run(); }

}  // namespace warpgrade
