// What each kind of op does to a group.
#pragma once

#include <functional>

#include "wave.h"

namespace warpgrade {

// compute.cpp
void compute_with_garbage(Wave& wave, const Group& group, const Op& op);

inline void compute(Wave& wave, const Group& group, const Op& op, bool ignores_garbage = false) {
    Operands given;  // NOLINT(cppcoreguidelines-pro-type-member-init): this is the innermost loop.
    size_t steps = 0;
    bool has_garbage = false;
    for (u32 n = 0; n < op.operation->source_count; ++n) {
        const Register& source = wave[op.sources[n]];
        given.sources[n] = source.rows();
        steps |= source.rows().step;
        has_garbage |= source.may_be_undefined();
    }
    if (has_garbage && !ignores_garbage) {
        compute_with_garbage(wave, group, op);
        return;
    }
    const Target target = wave.open(group, op.targets[0], steps == 0);
    given.target = target.rows;
    given.warps = target.warps.data();
    given.count = target.warps.size();
    op.operation->run(given);
    Wave::close(group, target);
}

// addresses.cpp. All three fill `wave.parts`, and stop the launch at an access that has no place.
void translate(Wave& wave, const Group& group, const Op& op, const Access& access, Operand address);
void translate_one(Wave& wave, Site site, WarpLanes thread, const Access& access, u64 address);
void translate_warp(Wave& wave, Site site, WarpLanes lanes, const Access& access, std::array<u64, kWarp>& addresses);
// Fills in all but the pattern and the offsets, which are from the start of the allocation or of a copy.
[[gnu::always_inline]] inline void place_part(const Wave& wave, Part& part, View& view, WarpLanes lanes) {
    part.view = &view;
    part.warp = lanes.warp;
    part.mask = lanes.mask;
    part.place = wave.place_of[lanes.warp];
    part.start = size_t{view.stride} * (view.space == Space::kShared ? part.place : lanes.warp * kWarp);
    if (view.is_per_thread()) {
        const u32 stride = view.stride;
        for (u32 lane = 0; lane < kWarp; ++lane) {
            part.offsets[lane] += lane * stride;
        }
        part.pattern = Pattern::kScattered;
        part.is_by_octet = false;
    }
}
// Where all warps have the same addresses and read the same memory, translates only the first. Says whether it did.
bool translate_once(Wave& wave, const Group& group, const Op& op);

// rows.cpp
// The bound on one index of an address that starts this far into an array of arrays. All ones if there is none.
u32 row_length(const Allocation& array, const Element& element, size_t position, u64 start);
// For `wave.parts`: tells Python of an index that is past its bound.
void check_rows(Wave& wave, Site site);

// observation.cpp
using ValueOf = std::function<u64(const Part& part, u32 lane, u32 column)>;
// For `wave.parts`, before they take effect.
void observe(Wave& wave, Position at, const Op& op, const Access& access);
// After that, in a trace: tells Python, with `columns` values for each thread from `value_of`.
void trace(Wave& wave, Site site, const Access& access, u32 columns = 0, const ValueOf& value_of = {});
// Whether a read of the view is nothing to anyone.
bool is_read_unseen(Wave& wave, const Part& part, const Access& access);
// The undefined bits that a read picks up, `offset` bytes into each lane's place. Python hears of what nobody wrote.
Garbage read_garbage(Wave& wave, Site site, const Part& part, u32 offset, u32 width, bool tells);

// footprints.cpp. The parts are of one view of global memory.
void note_footprint(Wave& wave, std::span<const Part> parts, const Access& access);
void tell_footprints(Machine& machine, const Launch& launch);
// A `Touch`, or one more for an atomic or volatile read.
u64 touch_among_grids(const Access& access);

// device_runtime.cpp
void call_runtime(Wave& wave, const Group& group, const Op& op);
// Keeps a parent's accesses to global memory, for comparing with its children's.
void note_history(Wave& wave, Site site, std::span<const Part> parts, const Access& access);

// load_store.cpp
void load(Wave& wave, const Group& group, const Op& op);
void store(Wave& wave, const Group& group, const Op& op);
// Before a write: makes it possible to undo, and makes room for undefined bits if there are any.
void prepare_write(Wave& wave, const Part& part, bool has_garbage);

// fetches.cpp
void fetch(Wave& wave, const Group& group, const Op& op);
void locate_in_surface(Wave& wave, const Group& group, const Op& op);
// A load or a store, by the threads whose address is not 0.
void access_surface(Wave& wave, const Group& group, const Op& op);

// xorwow.cpp
void skip_ahead(Wave& wave, const Group& group, const Op& op);

// atomics.cpp
void update(Wave& wave, const Group& group, const Op& op);
void apply(const PutOff& update);

// async_copy.cpp
void start_copy(Wave& wave, const Group& group, const Op& op);
void commit_copies(Wave& wave, const Group& group);
void land_copies(Wave& wave, const Group& group, u64 commits);

// matrices.cpp
void run_matrix_step(Wave& wave, const Group& group, const Op& op);

// runtime.cpp: the rarer steps.
void run_step(Wave& wave, Group& group, const Op& op);
// For Python's printf. A missing argument reads as 0.
u64 read_argument(Machine::Printing& printing, u64 address, u32 width);
std::string read_string(Wave& wave, Site site, WarpLanes thread, u64 address);

// calls.cpp
const Frame& frame_for(Wave& wave, const Group& group, u32 function);
void enter(Wave& wave, Group& group, const Frame& frame);
void leave(Wave& wave, Group& group);

// barriers.cpp. Between them the parties hold whole blocks.
void pass_barrier(Wave& wave, std::span<Waiters> parties);

// warps.cpp
// Checks the masks, and says whether every lane that they name has come or exited.
bool arrive(Wave& wave, const Group& group);
// Every team among the parties is complete.
void meet(Wave& wave, std::span<Waiters> parties);

}  // namespace warpgrade
