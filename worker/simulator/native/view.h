// An allocation as the resident blocks see it, and one warp's places in it.
#pragma once

#include "pass.h"

namespace warpgrade {

// What one resident block has done with a shared variable.
struct SharedState {
    u64 turn = 0;           // The last in which it touched it.
    u8 touches = 0;         // A bit for each kind of `Touch` in that turn.
    bool is_known = false;  // Every byte was defined at its last barrier, and still is.
};

struct ShadowPage;

struct View {
    Allocation* allocation = nullptr;
    Watch* watch = nullptr;
    Storage* storage = nullptr;  // The allocation's, or the copies.
    Storage copies;
    u32 size = 0;
    u32 stride = 0;  // Between copies; 0 where there are none.
    Space space = Space::kGlobal;
    Detail detail;
    std::vector<SharedState> shared;
    Zeroed<ShadowPage> pages;  // Of a shared variable, for each resident block.
    Suspects* suspects = nullptr;
    Touched* touched = nullptr;
    std::array<std::atomic<u64>*, 4> footprints{};
    Traffic traffic;
    bool has_stores = false;

    [[nodiscard]] bool is_watched() const { return space == Space::kShared || space == Space::kGlobal; }
    [[nodiscard]] bool is_per_thread() const { return space == Space::kLocal && stride != 0; }
};

enum class Pattern : u8 { kScattered, kSame, kContiguous };

// Lanes of one warp whose addresses lie in one allocation. The offsets of other lanes are valid too.
struct Part {
    // NOLINTNEXTLINE(modernize-use-equals-default): a vector would then zero each one that it adds.
    Part() {}

    alignas(32) std::array<u32, kWarp> offsets;
    View* view;
    size_t start;  // Of the block's or the warp's copies in the storage.
    u32 warp, mask;
    u32 place;  // Of its block among the resident ones.
    // It holds for the lanes that take no part too.
    Pattern pattern;
    bool is_by_octet;  // It holds within each octet, but not across them. Then all lanes take part.

    [[nodiscard]] bool is(Pattern whole) const { return pattern == whole && !is_by_octet; }
    [[nodiscard]] size_t at(u32 lane) const { return start + offsets[lane]; }

    [[nodiscard]] bool is_known() const {
        return !view->storage->known || (view->space == Space::kShared && view->shared[place].is_known);
    }
};

}  // namespace warpgrade
