"""The simulator behind the judge's engine interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from worker.engine import Buffer, Contents, Ending, Footprint, Launch, NoRoom, Outcome, present
from worker.model.profile import Profile
from worker.model.raw_findings import RawFinding
from worker.model.textures import Layout, Texture
from worker.ptx.debug_info import Declaration, Type
from worker.ptx.syntax import Function
from worker.simulator.checkers.barriers import Barriers
from worker.simulator.checkers.base import Checker
from worker.simulator.checkers.bounds import Bounds
from worker.simulator.checkers.masks import Masks
from worker.simulator.checkers.races.checker import Races
from worker.simulator.checkers.termination import Termination
from worker.simulator.checkers.tiles import Tiles
from worker.simulator.checkers.undefined import Reads, UndefinedValues, use_of
from worker.simulator.core.device import Device, Kernel
from worker.simulator.core.events import Event, Teller, footprint, split
from worker.simulator.core.names import Names
from worker.simulator.core.stops import read_stop
from worker.simulator.dynamic.nesting import GridRun, NestedLaunch
from worker.simulator.dynamic.races import History
from worker.simulator.dynamic.ranges import NO_RANGES
from worker.simulator.machine.events import Observer, Origin, OriginKind
from worker.simulator.machine.stops import BadAccess, Endless, TooBig
from worker.simulator.options import MAX_THREADS, USUAL_ROOM, Options, Room
from worker.simulator.profile.profiler import Profiler
from worker.simulator.program.addresses import address_of, slot_of
from worker.simulator.program.program import Program, Stop, Unsupported
from worker.simulator.program.residency import resident_blocks
from worker.simulator.program.shape import Shape
from worker.simulator.program.types import U64, Array

_WORKSPACE = Buffer(name="grid barrier", element="unsigned int", element_size=4, count=2)


class Simulator:
    def __init__(self, program: Program, room: Room = USUAL_ROOM) -> None:
        self._program, self._room, self._device = program, room, Device(program, room)
        self._memory = self._device.memory
        self.configure(Options(checks_ordering=program.module.is_debug))
        self.reset()

    def configure(self, options: Options) -> None:
        """Starts a new budget and a new profile. The poison holds from the next reset."""
        self._options, self._work_left = options, options.budget.work
        self._profiler = Profiler() if options.profiles else None

    def profile(self, case_name: str) -> Profile:
        """Of the launches since it was configured to profile. A reset keeps it."""
        return (self._profiler or Profiler()).profile(case_name)

    def reset(self) -> None:
        self._device.reset(self._options.poison)
        self._names = Names(self._device)
        self._launches = self._workspace = 0
        self._last_stores: dict[int, int] = {}
        """The number of a site, by slot."""
        self._reads: Reads = {}
        self._student_slots: dict[int, set[str]] = {}
        """The types that kernels have taken each for."""

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        element = Type(buffer.element, buffer.element_size, is_scalar=True)
        whole = Type("", buffer.size) if buffer.is_students else element.array(buffer.count)
        with _room():
            declared = Declaration(buffer.name, whole, buffer.location)
            slot = self._memory.reserve(declared, is_input=buffer.is_input, is_managed=buffer.is_managed)
        if buffer.is_students:
            self._student_slots[slot] = set()
        if data is not None:
            self.write(address_of(slot), data)
        return address_of(slot)

    def bind(self, texture: Texture) -> int:
        layout, slot = texture.layout, slot_of(texture.layout.address)
        with _room():
            buffer = self._memory.at(slot)
            if layout.is_array and layout.size == buffer.size and not layout.levels:
                buffer.declared = replace(buffer.declared, type=_type_of(layout))
            return self._device.textures.bind(texture)

    def unbind(self, handle: int) -> None:
        self._device.textures.unbind(handle)

    def free(self, address: int) -> None:
        self._memory.free(slot_of(address))

    def locate(self, symbol: str) -> int:
        variables = self._program.module.scope.variables
        return address_of(self._program.slot(variables[present(symbol, variables)]))

    def write(self, address: int, data: bytes) -> None:
        with _room():
            self._memory.write(*_place(address), data)

    def scatter(self, where: Footprint, data: bytes, error: RawFinding | None = None) -> None:
        chosen = where.bits or b"\xff" * (len(data) // 8 + 1)
        with _room():
            number = self._memory.scatter(*_place(where.address), data, chosen, is_garbage=error is not None)
        if error:
            origin = Origin(OriginKind.RESET, error.location, str(error.subject))
            self._names.learn(number, origin)
            self._reads[origin] = error

    def copy(self, target: int, source: int, size: int) -> None:
        with _room():
            self._memory.copy(*_place(target), *_place(source), size)
        self._last_stores[slot_of(target)] = self._last_stores.get(slot_of(source), 0)

    def read(self, address: int, size: int) -> Contents:
        with _room():
            data, known, origins = self._memory.read(*_place(address), size)
        store = self._last_stores.get(slot_of(address))
        location = self._device.site(store).location if store else None
        if known is None:
            return Contents(data, np.broadcast_to(np.True_, size), None, location)
        written = known != 0 if origins is None else (known != 0) | (origins != 0)
        numbers = [] if origins is None else np.unique(origins[origins != 0]).tolist()
        sources = dict.fromkeys(map(self._names.origin, numbers))
        garbage = tuple(use_of(origin, self._reads, "output", location) for origin in sources)
        return Contents(data, written, known, location, garbage)

    def launch(self, launch: Launch) -> Outcome:
        self._launches += 1
        if self._launches > (self._options.launches or self._launches):
            return Outcome(Ending.OVER_BUDGET)
        try:
            kernel = self._device.kernel(launch.kernel)
            if not self._program.launches_kernels:
                return self._simulate(kernel, launch).outcome
            checks = self._options.checks_ordering
            return NestedLaunch(self._device, self._names, self._simulate, self._charge, checks_ordering=checks).run(
                kernel, launch
            )
        except (TooBig, MemoryError):
            return Outcome(Ending.TOO_BIG)

    def _charge(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise TooBig("work")

    def _simulate(self, kernel: Kernel, launch: Launch, is_child: bool = False) -> GridRun:
        shape, most = Shape(launch.grid, launch.block, launch.shared_bytes), kernel.function.max_threads
        if most and shape.block_size > most:
            refusal = RawFinding.of("api-error.launch-bounds", most=most, threads=shape.block_size)
            return GridRun(Outcome(Ending.FAULTED, (refusal,)))
        if shape.threads > MAX_THREADS:
            return GridRun(Outcome(Ending.TOO_BIG))
        if self._student_slots:
            self._learn_types(kernel.function, launch.arguments)
        resident = resident_blocks(shape, kernel.shared_bytes)
        if launch.is_cooperative and not self._workspace:
            self._workspace = self.allocate(_WORKSPACE, bytes(_WORKSPACE.size))
        workspace = self._workspace if launch.is_cooperative else 0
        result = self._device.launch(
            kernel, launch, resident, self._options, self._work_left, workspace, is_child=is_child
        )
        self._work_left -= result.work

        events, bytes_read, footprints, stop = [], {}, [], None
        ranges, history = NO_RANGES, None
        for event, words in split(result.events):
            if event == Event.TRAFFIC:
                slot, bytes_read[address_of(slot)], store = words.tolist()
                if store:
                    self._last_stores[slot] = store
            elif event == Event.FOOTPRINT:
                footprints.append(footprint(words))
            elif event == Event.RANGES:
                ranges = words.view(U64).reshape(-1, 2).copy()
            elif event == Event.HISTORY:
                history = History(words, self._races(shape))
            elif event == Event.STOP:
                stop = read_stop(self._device, self._names, words, resident)
            else:
                events.append((event, words))
        noticed: list[RawFinding] = []
        if (events or stop) and (self._options.checks_unfinished or not isinstance(stop, TooBig)):
            races = history.races if history else self._races(shape)
            noticed, stop = self._check(shape, races, events, result.time + 1, stop)
        if isinstance(stop, Unsupported):
            noticed.append(RawFinding.of("unsupported.instruction", stop.location, what=stop.what))
        outcome = Outcome(
            _ending(stop),
            tuple(noticed),
            result.printed[: self._room.printed_bytes].decode(errors="replace"),
            result.longest_thread,
            bytes_read,
            stop.address if isinstance(stop, BadAccess) else None,
            result.work,
            tuple(footprints),
        )
        return GridRun(outcome, result.time, ranges, history)

    def _races(self, shape: Shape) -> Races:
        return Races(shape, backwards=self._options.backwards, spoil=self._names.spoil, reads=self._reads)

    def _check(
        self, shape: Shape, races: Races, events: list[tuple[int, Array]], end: int, stop: Stop | None
    ) -> tuple[list[RawFinding], Stop | None]:
        checkers: list[Checker] = [Bounds(shape), Masks(shape), Tiles(shape), Termination(shape)]
        checkers.append(UndefinedValues(shape, self._reads))
        if self._options.checks_ordering:
            checkers += [Barriers(shape), races]
        observers: list[Observer] = [*checkers, *([self._profiler] if self._profiler else [])]
        if self._profiler:
            self._profiler.begin(shape)
        teller, noticed = Teller(self._device, self._names, shape, observers), []
        try:
            for event, words in events:
                teller.tell(event, words)
        except (TooBig, MemoryError):
            stop = stop or TooBig("memory accesses")
        for checker in checkers:
            try:
                for each in checker.conclude(end, stop):
                    noticed.append(each)
            except (TooBig, MemoryError):
                stop = stop or TooBig("memory accesses")
        return noticed, stop

    def _learn_types(self, kernel: Function, arguments: tuple[bytes, ...]) -> None:
        """cudaMalloc gives only bytes. What they hold shows in the pointer that a kernel takes them by."""
        for parameter, value in zip(self._program.debug.parameters.get(kernel.name, ()), arguments, strict=False):
            for offset, target in parameter.type.pointers():
                slot = slot_of(int.from_bytes(value[offset : offset + 8], "little"))
                if slot in self._student_slots and target.size and target.name not in self._student_slots[slot]:
                    buffer, seen = self._memory.at(slot), self._student_slots[slot]
                    seen.add(target.name)
                    # A workspace that is divided up, or is taken as plain bytes, has no one type.
                    is_typed = len(seen) == 1 and target.size > 1
                    whole = target.array(buffer.size // target.size) if is_typed else Type("", buffer.size)
                    buffer.declared = replace(buffer.declared, type=whole)


def _type_of(array: Layout) -> Type:
    """So that a finding names a texel by its layer, row and column."""
    whole = Type(array.format.c_name, array.format.size, is_scalar=True).array(array.extent[0])
    for extent in array.extent[1:]:
        whole = whole.array(extent) if extent > 1 else whole
    return whole


def _place(address: int) -> tuple[int, int]:
    return slot_of(address), address - address_of(slot_of(address))


@contextmanager
def _room() -> Iterator[None]:
    try:
        yield
    except (TooBig, Unsupported):
        raise NoRoom from None


def _ending(stop: Stop | None) -> Ending:
    match stop:
        case None:
            return Ending.FINISHED
        case Endless():
            return Ending.OVER_BUDGET if stop.limit else Ending.ENDLESS
        case TooBig():
            return Ending.TOO_BIG
        case Unsupported():
            return Ending.UNSUPPORTED
    return Ending.FAULTED
