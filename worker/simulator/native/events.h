// What a launch tells Python, as a list of numbers. `core/events.py` reads them, and mirrors the enumerations.
#pragma once

#include <initializer_list>
#include <vector>

#include "operation.h"

namespace warpgrade {

enum class Event : u8 {
    kAccess,
    kBarrier,
    kUnevenBarrier,
    kNamedBarrier,
    kWarpMeeting,
    kFence,
    kUnwrittenRead,
    kUndefinedUse,
    kVisits,
    kRowOverrun,
    kTraffic,
    kFootprint,
    kRanges,
    kHistory,
    kStop,
};

enum class Use : u8 { kBranch, kAddress, kPrintf };

enum class Why : u8 {
    kTooMuchWork,
    kTooMuchMemory,
    kTooManyAccesses,
    kBadAccess,
    kBadFetch,
    kMaskOmitsCaller,
    kLanesNeverCome,
    kBadTile,
    kBarrierNeverFills,
    kEndless,
    kGridDeadlock,
    kTooDeep,
    kStackOverflow,
    kAborted,
    kRefused,
    kHostFailed,
};

enum class Problem : u8 { kOutside, kMisaligned, kFreed, kNowhere, kSpace, kReadOnly, kBadFree, kBadCall };

enum class TileProblem : u8 { kPartialWarp, kDiffers, kStart, kStride };

enum class Refusal : u8 { kInstruction, kArguments, kBarrierNumber, kSecondArrival, kCrowdedBarrier };

// Ends a launch early.
struct Stop {
    Why why;
    std::vector<u64> details;

    template <class... Details>
    explicit Stop(Why why, Details... details) : why(why), details{static_cast<u64>(details)...} {}

    template <class... Details>
    void add(Details... more) {
        (details.push_back(static_cast<u64>(more)), ...);
    }
};

// Each event is its kind, the count of the numbers that follow, and those numbers.
class Events {
public:
    template <class... Numbers>
    void begin(Event event, Numbers... numbers) {
        start_ = words_.size();
        words_.insert(words_.end(), {static_cast<u64>(event), 0});
        add(numbers...);
    }

    template <class... Numbers>
    void add(Numbers... numbers) {
        (words_.push_back(static_cast<u64>(numbers)), ...);
        words_[start_ + 1] += sizeof...(Numbers);
    }

    void add_all(const std::vector<u64>& numbers) {
        words_.insert(words_.end(), numbers.begin(), numbers.end());
        words_[start_ + 1] += numbers.size();
    }

    void clear() { words_ = {}; }
    [[nodiscard]] const std::vector<u64>& words() const { return words_; }

private:
    std::vector<u64> words_;
    size_t start_ = 0;
};

}  // namespace warpgrade
