// What Python calls, through `core/library.py`. No exception leaves these functions.
#include <stdexcept>

#include "ops.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace warpgrade {
namespace {

constexpr s64 kNoRoom = -1;
constexpr s64 kRejected = -2;

template <class Work>
s64 guarded(Work work) noexcept {
    try {
        return work();
    } catch (const Stop&) {
        return kNoRoom;
    } catch (const std::bad_alloc&) {
        return kNoRoom;
    } catch (...) {
        return kRejected;
    }
}

Allocation& within(Machine* machine, u64 slot, u64 offset, u64 size) {
    Allocation* found = machine->memory.find(slot);
    if (found == nullptr || offset > found->storage.size || size > found->storage.size - offset) {
        throw std::out_of_range("outside the allocation");
    }
    return *found;
}

Storage& written(Machine* machine, u64 slot, u64 offset, u64 size) {
    Allocation& allocation = within(machine, slot, offset, size);
    allocation.is_fresh = false;
    return allocation.storage;
}

}  // namespace

EXPORT int wg_has_x86_64_v3() {
#ifdef __x86_64__
    return static_cast<int>(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                            __builtin_cpu_supports("bmi2"));
#else
    return 0;
#endif
}

EXPORT s64 wg_operation(const char* name) { return number_of_operation(name); }

EXPORT s64 wg_update(const char* name) { return number_of_update(name); }

EXPORT Machine* wg_open(const Host* host, const Limits* limits, u64 tracks_undefined) {
    auto* machine = new (std::nothrow) Machine;
    if (machine != nullptr) {
        machine->host = *host;
        machine->limits = *limits;
        machine->memory.max_bytes = limits->memory_bytes;
        machine->memory.max_heap_bytes = limits->heap_bytes;
        machine->memory.tracks_undefined = tracks_undefined != 0;
    }
    return machine;
}

EXPORT void wg_close(Machine* machine) { delete machine; }

EXPORT s64 wg_grow_heap(Machine* machine, u64 bytes) {
    machine->memory.max_heap_bytes = std::max(machine->memory.max_heap_bytes, bytes);
    return 0;
}

// Gives the count of frames that it kept.
EXPORT s64 wg_reset(Machine* machine, u64 poison) {
    machine->reset();
    machine->memory.poison = poison;
    machine->memory.max_heap_bytes = machine->limits.heap_bytes;
    return static_cast<s64>(machine->frames.size());
}

EXPORT s64 wg_load(Machine* machine, const u64* words, u64 count) {
    return guarded([&] {
        auto routine = load_routine({words, count});
        routine->id = machine->routines.size();
        return machine->routines.emplace_back(std::move(routine))->id;
    });
}

// With `data` it starts as those bytes. A size of -1 is that of a launch's dynamic shared memory.
EXPORT s64 wg_add(Machine* machine, u64 slot, u64 space, s64 size, u64 start, u64 is_input, const u8* data) {
    return guarded([&] {
        Allocation& made = machine->memory.add(slot, static_cast<Space>(space), std::max<s64>(size, 0),
                                               data != nullptr ? Start::kZeros : static_cast<Start>(start));
        made.is_dynamic = size < 0;
        made.is_input = is_input != 0;
        if (data != nullptr) {
            std::memcpy(made.storage.data.get(), data, made.storage.size);
        }
        return 0;
    });
}

// Adds a dimension to an array of arrays, inside those that it has.
EXPORT s64 wg_dimension(Machine* machine, u64 slot, u64 stride) {
    return guarded([&] {
        within(machine, slot, 0, 0).strides.push_back(std::max<u32>(stride, 1));
        return 0;
    });
}

EXPORT s64 wg_release(Machine* machine, u64 slot) {
    return guarded([&] {
        machine->memory.release(within(machine, slot, 0, 0));
        return 0;
    });
}

EXPORT s64 wg_write(Machine* machine, u64 slot, u64 offset, const u8* data, u64 size) {
    return guarded([&] {
        Storage& storage = written(machine, slot, offset, size);
        std::memcpy(storage.data.get() + offset, data, size);
        storage.mark_written(offset, size);
        return 0;
    });
}

EXPORT s64 wg_copy(Machine* machine, u64 slot, u64 offset, u64 source, u64 from, u64 size) {
    return guarded([&] {
        written(machine, slot, offset, size).copy(offset, within(machine, source, from, size).storage, from, size);
        return 0;
    });
}

// Fills `pointers` with those to the data, the masks of known bits and the origins. The last two may be null.
EXPORT s64 wg_look(Machine* machine, u64 slot, u64 offset, u64 size, const void** pointers) {
    return guarded([&] {
        const Storage& storage = within(machine, slot, offset, size).storage;
        const bool is_known = storage.is_known(offset, size);
        pointers[0] = storage.data.get() + offset;
        pointers[1] = is_known ? nullptr : storage.known.get() + offset;
        pointers[2] = is_known || !storage.origins ? nullptr : storage.origins.get() + offset;
        return 0;
    });
}

// Makes the words garbage, with a new origin, whose number it gives.
EXPORT s64 wg_spoil(Machine* machine, u64 slot, const u64* offsets, u64 count, u64 width) {
    return guarded([&] {
        const u16 origin = machine->add({OriginKind::kReset, 0, static_cast<u32>(machine->origins.size())});
        for (const u64 offset : std::span(offsets, count)) {
            written(machine, slot, offset, width).mark_undefined(offset, width, ~u64{0}, origin);
        }
        return origin;
    });
}

// Writes the bytes whose bits are set in `chosen`. As garbage they get a new origin, whose number it gives.
EXPORT s64 wg_scatter(Machine* machine, u64 slot, u64 offset, const u8* data, u64 size, const u8* chosen,
                      u64 is_garbage) {
    return guarded([&] {
        Storage& storage = written(machine, slot, offset, size);
        const u16 origin =
            is_garbage != 0 ? machine->add({OriginKind::kReset, 0, static_cast<u32>(machine->origins.size())}) : 0;
        for (u64 n = 0; n < size; ++n) {
            if (has(chosen[n / 8], n % 8)) {
                storage.data[offset + n] = data[n];
                origin != 0 ? storage.mark_undefined(offset + n, 1, 0xFF, origin) : storage.mark_defined(offset + n, 1);
            }
        }
        return origin;
    });
}

EXPORT s64 wg_bind(Machine* machine, u64 handle, const u64* words, u64 count) {
    return guarded([&] {
        machine->textures[handle] = Texture::from({words, count});
        return 0;
    });
}

EXPORT s64 wg_unbind(Machine* machine, u64 handle) { return static_cast<s64>(machine->textures.erase(handle)); }

EXPORT s64 wg_suits(Machine* machine, u64 handle, u64 geometry) {
    return guarded([&] { return machine->textures.at(handle).suits(static_cast<Geometry>(geometry)) ? 1 : 0; });
}

// The launch is followed by the count of its arguments, a slot for each, and then their bytes without gaps.
// `results` gets the work, the longest thread's instructions, the time, and where the events and the printed text are.
EXPORT s64 wg_launch(Machine* machine, const u8* request, u64* results) {
    return guarded([&] {
        const auto launch = read<Launch>(request);
        const u8* slots = request + sizeof launch + sizeof(u64);
        const u64 count = read<u64>(request + sizeof launch);
        const u8* values = slots + count * sizeof(u64);
        for (u64 n = 0; n < count; ++n) {
            const u64 slot = read<u64>(slots + n * sizeof(u64));
            const u64 size = within(machine, slot, 0, 0).size;
            Storage& storage = written(machine, slot, 0, size);
            std::memcpy(storage.data.get(), values, size);
            storage.mark_written(0, size);
            values += size;
        }
        const Totals totals = run_launch(*machine, launch);
        const std::vector<u64>& events = machine->events.words();
        const std::array<u64, 7> all{totals.work,
                                     totals.most_instructions,
                                     totals.time,
                                     reinterpret_cast<u64>(events.data()),
                                     events.size(),
                                     reinterpret_cast<u64>(machine->printed.data()),
                                     machine->printed.size()};
        std::ranges::copy(all, results);
        return 0;
    });
}

// `facts` gets its routine, and the site of its call.
EXPORT s64 wg_frame(Machine* machine, u64 id, u64* facts) {
    return guarded([&] {
        const Frame& frame = machine->frames.at(id);
        facts[0] = frame.routine->id;
        facts[1] = frame.caller != nullptr ? Site{frame.caller, &frame.call()}.number() : 0;
        return 0;
    });
}

EXPORT s64 wg_origin(Machine* machine, u64 number, u64* facts) {
    return guarded([&] {
        const Origin& origin = machine->origins.at(number);
        std::ranges::copy(std::array<u64, 3>{static_cast<u64>(origin.kind), origin.site, origin.subject}, facts);
        return 0;
    });
}

// `facts` gets the site that allocated a block of the heap, and its space.
EXPORT s64 wg_heap_block(Machine* machine, u64 slot, u64* facts) {
    return guarded([&] {
        const Allocation& block = within(machine, slot, 0, 0);
        facts[0] = block.made_at.number();
        facts[1] = static_cast<u64>(block.space);
        return 0;
    });
}

// For the host's `serve`: the slot of a block of the heap that nothing watches.
EXPORT s64 wg_reserve(Machine* machine, u64 size) {
    return guarded([&] {
        Allocation* block = machine->memory.allocate(size, machine->calling, Space::kLocal);
        if (block == nullptr) {
            return kNoRoom;
        }
        block->storage.mark_written(0, size);
        return s64{block->slot};
    });
}

EXPORT s64 wg_discard(Machine* machine, u64 slot) {
    return guarded([&] {
        machine->memory.discard(within(machine, slot, 0, 0));
        return 0;
    });
}

// These three are for the host's `print`.
EXPORT s64 wg_argument(Machine* machine, u64 address, u64 width, u64* value) {
    return guarded([&] {
        *value = read_argument(*machine->printing, address, width);
        return 0;
    });
}

EXPORT s64 wg_string(Machine* machine, u64 address, char* text, u64 room) {
    return guarded([&] {
        Machine::Printing& printing = *machine->printing;
        try {
            return read_string(*printing.wave, printing.site, printing.thread, address).copy(text, room);
        } catch (const Stop& fault) {
            printing.faults.push_back(fault);
            return size_t{0};
        }
    });
}

EXPORT s64 wg_print(Machine* machine, const char* text, u64 size) {
    return guarded([&] {
        machine->printed.append(text, std::min(size, machine->limits.printed_bytes + 1));
        return 0;
    });
}

}  // namespace warpgrade
