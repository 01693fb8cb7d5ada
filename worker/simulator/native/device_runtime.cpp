// Dynamic parallelism. Python answers the device runtime's calls, and runs the children once their parent has ended.
#include "ops.h"

namespace warpgrade {
namespace {

// Python's time, as work.
constexpr u64 kCallCost = 100'000;
constexpr u64 kEntryCost = 1000;
constexpr size_t kMaxHistoryWords = 18'000'000;
// As in `dynamic/races.py`. They lie above a site's number.
constexpr u32 kWidthShift = 52;
constexpr u32 kTouchShift = 58;

}  // namespace

void call_runtime(Wave& wave, const Group& group, const Op& op) {
    Machine& machine = wave.machine;
    const bool backwards = wave.launch.backwards != 0;
    std::vector<std::array<u64, 2>> answers(group.warps.size() * kWarp);
    std::vector<u64> words;
    machine.calling = group.site(op);
    ++wave.time;
    for (size_t turn = 0; turn < group.warps.size(); ++turn) {
        const size_t n = backwards ? group.warps.size() - 1 - turn : turn;
        const u32 warp = group.warps[n].warp;
        each_lane(group.warps[n].mask, backwards, [&](u32 lane) {
            words = {wave.runtime_calls++, machine.calling.number(), wave.thread(warp, lane), wave.time};
            for (const Operand source : op.sources) {
                words.push_back(wave[source].at(warp, lane));
            }
            const s64 overlaps = machine.host.serve(words.data(), words.size());
            if (overlaps < 0) {
                throw Stop(Why::kHostFailed, machine.calling.number());
            }
            wave.pass.survey.has_children |= overlaps != 0 && wave.launch.checks_ordering != 0;
            answers[n * kWarp + lane] = {words[0], words[1]};
        });
        if ((wave.work += kCallCost * std::popcount(group.warps[n].mask)) > wave.work_allowed) {
            throw Stop(Why::kTooMuchWork);
        }
    }
    for (size_t target = 0; target < op.targets.size(); ++target) {
        wave.set(group, op.targets[target], [&, n = size_t{0}](u32 warp, u32 lane) mutable {
            n += group.warps[n].warp != warp ? 1 : 0;
            return answers[n * kWarp + lane][target];
        });
    }
    wave.changed();
}

void note_history(Wave& wave, Site site, std::span<const Part> parts, const Access& access) {
    const u64 what = site.number() | u64{access.width()} << kWidthShift | touch_among_grids(access) << kTouchShift;
    for (const Part& part : parts) {
        const u64 start = address_of(part.view->allocation->slot);
        for (const u32 lane : LanesOf{part.mask}) {
            const u64 when = wave.time << 32 | wave.thread(part.warp, lane);
            wave.history.insert(wave.history.end(), {start + part.offsets[lane], when, what});
        }
        wave.work += kEntryCost * std::popcount(part.mask);
    }
    if (wave.history.size() > kMaxHistoryWords) {
        throw Stop(Why::kTooManyAccesses);
    }
}

}  // namespace warpgrade
