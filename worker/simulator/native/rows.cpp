// An index that leaves its row of an array, but stays within the array.
#include <algorithm>

#include "ops.h"

namespace warpgrade {

// Only where the address has one index for this dimension, one for the rows, and nothing else that moves along a row.
// Anything else may be a pointer that is meant to wander.
u32 row_length(const Allocation& array, const Element& element, size_t position, u64 start) {
    const u32 scale = element.indices[position].scale;
    const auto stride = std::ranges::find(array.strides, scale);
    if (stride == array.strides.begin() || stride == array.strides.end()) {
        return kAllLanes;
    }
    const u32 row = *(stride - 1);
    const auto count = [&](u32 wanted) { return std::ranges::count(element.indices, wanted, &Element::Index::scale); };
    return count(scale) == 1 && count(row) == 1 && start < array.size && start % row < scale ? row / scale : kAllLanes;
}

void check_rows(Wave& wave, Site site) {
    const Element& element = site.op->element;
    for (const Part& part : wave.parts) {
        const Allocation& array = *part.view->allocation;
        for (const u32 lane : LanesOf{array.strides.empty() || !element.base ? 0 : part.mask}) {
            const u64 start = wave[element.base.value_or(Operand{})].at(part.warp, lane) + element.offset +
                              site.op->access.displacement - address_of(array.slot);
            for (size_t n = 0; n < element.indices.size(); ++n) {
                const u32 length = row_length(array, element, n, start);
                const u32 index = wave[element.indices[n].operand].at(part.warp, lane);
                if (length == kAllLanes || index < length) {
                    continue;
                }
                wave.pass.need_step();
                if (wave.row_overruns.insert(site.number()).second) {
                    const u32 offset = part.offsets[lane] - (part.view->is_per_thread() ? lane * part.view->stride : 0);
                    wave.machine.events.begin(Event::kRowOverrun, wave.time, site.number(), array.slot,
                                              wave.thread(part.warp, lane), site.op->access.is(Access::kWrites),
                                              s64{static_cast<s32>(index)}, length, offset);
                }
                return;
            }
        }
    }
}

}  // namespace warpgrade
