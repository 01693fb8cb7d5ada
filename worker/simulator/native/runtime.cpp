// The rarer steps: fences, the clock, and the functions that the driver supplies to device code.
#include "ops.h"

namespace warpgrade {
namespace {

constexpr size_t kMaxString = 4096;
constexpr Access kOneByte{.flags = Access::kReads};

template <class Visit>
void each_thread(const Group& group, Visit visit) {
    for (const WarpLanes each : group.warps) {
        for (const u32 lane : LanesOf{each.mask}) {
            visit(each.warp, lane);
        }
    }
}

void fence(Wave& wave, const Group& group, const Op& op) {
    ++wave.time;
    if (wave.pass.traces_order()) {
        wave.pay_for_trace();
        wave.machine.events.begin(Event::kFence, wave.time, op.numbers[0], op.numbers[1]);
        wave.tell_threads(group.warps);
    }
}

// Time speeds up, so that a short time-out is not cut shorter and a long delay still fits the budget.
void clock(Wave& wave, Group& group, const Op& op) {
    wave.set(group, op.targets[0], [&](u32 warp, u32 lane) {
        const u64 done = u64{wave.instructions[warp * kWarp + lane]} + wave.warp_instructions[warp] + group.ran;
        return 1000 + 4 * done + done * done / 128;
    });
    ++group.ran;
    wave.changed();
}

void active_mask(Wave& wave, const Group& group, const Op& op) {
    const Target target = wave.open(group, op.targets[0]);
    for (const WarpLanes each : group.warps) {
        std::fill_n(target.rows.of<u32>(each.warp), kWarp, each.mask);
    }
    Wave::close(group, target);
}

void print(Wave& wave, const Group& group, const Op& op) {
    Machine& machine = wave.machine;
    s64 count = 0;
    each_thread(group, [&](u32 warp, u32 lane) {
        // An empty line counts too, or a flood of them would be formatted without end.
        if (machine.printed.size() > machine.limits.printed_bytes ||
            wave.printed_lines > machine.limits.printed_bytes) {
            return;
        }
        ++wave.printed_lines;
        Machine::Printing printing{&wave, group.site(op), {warp, 1U << lane}, {}};
        machine.printing = &printing;
        count = machine.host.print(wave[op.sources[0]].at(warp, lane), wave[op.sources[1]].at(warp, lane));
        machine.printing = nullptr;
        if (!printing.faults.empty()) {
            throw Stop(printing.faults[0]);
        }
        if (count < 0) {
            throw Stop(Why::kHostFailed, group.site(op).number());
        }
        wave.charge(0, 2000 + 1000 * count);
    });
    for (const Operand target : op.targets) {
        wave.set(group, target, [&](u32 /*warp*/, u32 /*lane*/) { return count; });
    }
}

[[noreturn]] void abort(Wave& wave, const Group& group, const Op& op) {
    const WarpLanes first{group.warps[0].warp, 1U << lowest(group.warps[0].mask)};
    Stop stop(Why::kAborted, group.site(op).number(), wave.first_thread(first), op.kind == Kind::kAssert);
    if (op.kind == Kind::kAssert) {
        const u64 message = wave[op.sources[0]].at(first.warp, lowest(first.mask));
        for (const char each : read_string(wave, group.site(op), first, message)) {
            stop.add(static_cast<u8>(each));
        }
    }
    throw Stop(stop);
}

// The memory of `alloca` lasts until the launch ends, so a use after the function has returned goes unnoticed.
void allocate(Wave& wave, const Group& group, const Op& op) {
    const bool is_local = op.kind == Kind::kAlloca;
    const Site site = group.site(op);
    std::vector<u64> addresses;
    each_thread(group, [&](u32 warp, u32 lane) {
        const u64 size = wave[op.sources[0]].at(warp, lane);
        if (is_local && size > wave.machine.limits.stack_bytes - group.at.frame->stack_bytes) {
            throw Stop(Why::kStackOverflow, site.number(), wave.thread(warp, lane));
        }
        const Allocation* block = wave.machine.memory.allocate(size, site, is_local ? Space::kLocal : Space::kGlobal);
        if (block == nullptr && is_local) {
            throw Stop(Why::kTooMuchMemory);
        }
        addresses.push_back(block != nullptr ? address_of(block->slot) : 0);
        wave.work += block != nullptr ? 20'000 + 2 * size : 0;
    });
    wave.set(group, op.targets[0], [next = addresses.begin()](u32 /*warp*/, u32 /*lane*/) mutable { return *next++; });
    wave.changed();
}

void release(Wave& wave, const Group& group, const Op& op) {
    each_thread(group, [&](u32 warp, u32 lane) {
        const u64 address = wave[op.sources[0]].at(warp, lane);
        if (address == 0) {
            return;
        }
        Allocation* block = wave.machine.memory.find(slot_of(address));
        if (block == nullptr || !block->is_heap() || block->space != Space::kGlobal || block->is_freed ||
            address != address_of(block->slot)) {
            throw Stop(Why::kBadAccess, group.site(op).number(), wave.thread(warp, lane), Problem::kBadFree, address);
        }
        wave.machine.memory.free(*block);
        wave.changed();
    });
}

void call_driver(Wave& wave, const Group& group, const Op& op) {
    for (const Operand source : op.sources) {
        wave.use(group, op, source, Use::kAddress);
    }
    wave.pass.need_step();
    switch (op.kind) {
        case Kind::kPrint:
            return print(wave, group, op);
        case Kind::kMalloc:
        case Kind::kAlloca:
            return allocate(wave, group, op);
        case Kind::kFree:
            return release(wave, group, op);
        case Kind::kRuntime:
            return call_runtime(wave, group, op);
        case Kind::kAssert:
        case Kind::kTrap:
            abort(wave, group, op);
        default:
            throw Stop(Why::kRefused, group.site(op).number(), Refusal::kInstruction);
    }
}

}  // namespace

void run_step(Wave& wave, Group& group, const Op& op) {
    switch (op.kind) {
        case Kind::kAtomic:
            return update(wave, group, op);
        case Kind::kFence:
            return fence(wave, group, op);
        case Kind::kClock:
            return clock(wave, group, op);
        case Kind::kTexture:
            return fetch(wave, group, op);
        case Kind::kSurfaceAddress:
            return locate_in_surface(wave, group, op);
        case Kind::kSurfaceLoad:
        case Kind::kSurfaceStore:
            return access_surface(wave, group, op);
        case Kind::kSkipAhead:
            return skip_ahead(wave, group, op);
        case Kind::kActiveMask:
            return active_mask(wave, group, op);
        case Kind::kCopyStart:
            return start_copy(wave, group, op);
        case Kind::kCopyCommit:
            return commit_copies(wave, group);
        case Kind::kCopyWait:
            return land_copies(wave, group, op.numbers[0]);
        case Kind::kMatrix:
            return run_matrix_step(wave, group, op);
        default:
            return call_driver(wave, group, op);
    }
}

// A card prints garbage for a missing argument, and carries on.
u64 read_argument(Machine::Printing& printing, u64 address, u32 width) {
    Wave& wave = *printing.wave;
    try {
        translate_one(wave, printing.site, printing.thread, {.flags = Access::kReads, .element = width}, address);
    } catch (const Stop&) {
        return 0;
    }
    const Storage& storage = *wave.parts[0].view->storage;
    const size_t at = wave.parts[0].at(lowest(printing.thread.mask));
    if (const u16 origin = storage.origin_at(at, width); origin != 0) {
        wave.tell_undefined(origin, Use::kPrintf, printing.site, {printing.thread});
    }
    return read(storage.data.get() + at, width);
}

std::string read_string(Wave& wave, Site site, WarpLanes thread, u64 address) {
    if (address == 0) {
        return "(null)";
    }
    translate_one(wave, site, thread, kOneByte, address);
    const Storage& storage = *wave.parts[0].view->storage;
    const size_t at = wave.parts[0].at(lowest(thread.mask));
    const size_t left = wave.parts[0].view->size - (address - address_of(slot_of(address)));
    const auto* text = reinterpret_cast<const char*>(storage.data.get() + at);
    return {text, strnlen(text, std::min(kMaxString, left))};
}

}  // namespace warpgrade
