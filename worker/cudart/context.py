"""The state of CUDA in one run of the student's program, which the calls read and change."""

import struct
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from worker.cudart.blocks import MemoryBlock, MemoryBlocks, MemoryKind
from worker.cudart.errors import Error, Halt, Rejected
from worker.cudart.experiment import Boundary, Experiment
from worker.cudart.graphs import Graphs, Work
from worker.cudart.in_flight import InFlight
from worker.cudart.journal import Journal
from worker.cudart.managed import ManagedMemory
from worker.cudart.participation import Participation
from worker.cudart.process import HostProcess
from worker.cudart.program import HostProgram
from worker.cudart.stream_races import Operation, StreamRaces
from worker.cudart.streams import LEGACY, Clock, Step, Stream, Streams
from worker.cudart.usage import Usage
from worker.cudart.wire import Message
from worker.engine import Engine, Footprint, present
from worker.model import limits
from worker.model.raw_findings import RawFinding
from worker.model.source import Location
from worker.ptx.demangle import in_unit

_PAGE = 4096
_MAX_NAME = 1 << 16


@dataclass
class Registry:
    """What the program told us as it started: by host address, each one's unit and where its name lies."""

    units: int = 0
    kernels: dict[int, tuple[int, int]] = field(default_factory=dict)
    variables: dict[int, tuple[int, int]] = field(default_factory=dict)
    symbols: dict[tuple[int, int], str] = field(default_factory=dict)
    texts: dict[bytes, int] = field(default_factory=dict)
    """Where we have put strings of our own."""


class Context:
    def __init__(self, program: HostProgram, engine: Engine, process: HostProcess, experiment: Experiment) -> None:
        self.program, self.engine, self.process, self.boundary = program, engine, process, Boundary(experiment)
        self.journal, self.registry, self.participation = Journal(), Registry(), Participation()
        self.blocks, self.streams, self.in_flight = MemoryBlocks(), Streams(), InFlight(process, self.journal)
        self.graphs, self.races = Graphs(), StreamRaces(self.streams, self.journal)
        self.managed = ManagedMemory(process, self.races, self._fetch_managed, self._upload_managed)
        self.usage = Usage()
        process.on_fault = self.on_fault
        self.thread = 0
        """That of the call in hand."""
        self.default_stream = LEGACY
        """What the call in hand means by stream 0."""
        self.last_errors: dict[int, int] = {}
        self._host_clock: Clock = {}
        self.detail: str | None = None
        """What the call in hand does, if it belongs in the timeline."""
        self.configurations: dict[int, list[tuple[bytes, tuple[Location, ...]]]] = defaultdict(list)
        """By thread: each `<<<>>>` that has yet to be launched, with its lines."""
        self.launch_locations: dict[int, tuple[Location, ...]] = {}
        self.refused_launches: dict[str, bool] = {}
        """By kernel: whether the program has since asked for the last error."""
        self.copied_pointer: tuple[Location | None, MemoryBlock] | None = None
        """The line of a copy to or from a variable that points to one of the caller's buffers, and that buffer."""
        self.unset_upload: Location | None = None
        """Of a call that gave the device host memory in which nothing had been stored."""
        self.fetched_garbage: dict[Location | None, dict[object, RawFinding]] = {}
        """By the line that fetched it: the errors that hold if it matters."""
        self.shared_allowances: dict[str, int] = {}
        self.device_bytes = self.allocations = self.bytes_moved = self.bytes_printed = 0
        self.longest_thread = self.work_done = 0

    def give(self, where: int, layout: str, *values: object) -> None:
        """Stores a call's result through the pointer that it was given for that."""
        self.need(where)
        self.in_flight.write(self.blocks.find(where), where, struct.pack(f"<{layout}", *values))

    def read(self, at: int, layout: struct.Struct) -> tuple[int, ...]:
        """A call's parameters, from the pointer that it was given to them."""
        self.need(at)
        return layout.unpack(self.process.read(at, layout.size))

    def stream(self, handle: int) -> Stream:
        return self.streams.stream(handle or self.default_stream, self.thread)

    def work(self, kind: str, perform: Callable[[Stream], None]) -> Work:
        return Work(kind, self.journal.locations, perform)

    def submit(self, handle: int, work: Work) -> None:
        stream = self.stream(handle)
        if captured := self.graphs.captured.get(stream):
            self.graphs.captured[stream] = captured._replace(
                nodes=(captured.capture.graph.add(work, [*captured.nodes]),)
            )
        else:
            work.perform(stream)

    def refuse_in_capture(self, stream: Stream, error: Error = Error.STREAM_CAPTURE_UNSUPPORTED) -> None:
        if stream in self.graphs.captured:
            raise Rejected("api-error.in-capture", error=error, call=self.journal.name)

    def touched(self, what: str, step: Step, footprints: Iterable[Footprint]) -> None:
        operation = Operation(what, self.journal.location, step)
        for each in footprints:
            if (block := self.blocks.find(each.address)) and block.holds(each.address):
                if self.program.may_overlap:
                    self.races.add(operation, step, block, each)
                if each.kind != "read":
                    self.managed.written(block, each.address, each.size)

    def host_function(self, function: int, first: int, third: int = 0) -> Work:
        def perform(stream: Stream) -> None:
            self._host_clock = clock = self.streams.enqueue(stream).clock
            self.in_flight.finish(lambda step: self.streams.is_before(step, clock))
            self.process.call(function, first, third)
            self._host_clock = {}

        self.need(function)
        return self.work("host", perform)

    def wait(self, clock: Clock) -> None:
        self.usage.waited(clock)
        self.streams.wait(clock)
        self.in_flight.finish(self.streams.has_finished)

    def wait_for_everything(self) -> None:
        self.wait(self.streams.everything())

    def on_fault(self, message: Message) -> bool:
        """Says whether the program has only met a page that we closed, and may go on."""
        block = self.blocks.find(address := message.words[1])
        if block and block.kind is MemoryKind.MANAGED:
            location = next(iter(self.program.debug.locations(message.frames)), None)
            return self.managed.on_touch(block, address, message.thread, self._host_clock, location)
        return block is not None and self.in_flight.on_touch(block, address)

    def need(self, where: int) -> None:
        if not where:
            raise Rejected("api-error.null-result", call=self.journal.name)

    def fetch(self, block: MemoryBlock, address: int, size: int) -> bytes:
        """Device memory, on its way to the host."""
        contents, location = self.engine.read(address, size), self.journal.location
        errors = list(contents.garbage)
        if contents.written is not None and not contents.written.all():
            errors.append(RawFinding.of("uninitialized-read.fetched", location, block.location, subject=block.variable))
        for error in errors:
            known = self.fetched_garbage.setdefault(location, {})
            known.setdefault((error.kind, error.location, error.subject), error.but(time=self.journal.now))
        return self.boundary.to_host(contents, address, location)

    def upload(self, block: MemoryBlock, data: bytes) -> bytes:
        """Host memory, on its way to the device's block."""
        self.participation.uploaded(block, data)
        if data.endswith(bytes([limits.STALE]) * 4):
            self.unset_upload = self.unset_upload or self.journal.location
        return self.boundary.to_device(data)

    def _fetch_managed(self, block: MemoryBlock, address: int, size: int) -> bytes:
        """The host may never look at most of it, so garbage there counts only where a second run can tell."""
        self.move(size * self.managed.is_counted)
        return self.fetch(block, address, size) if self.program.entry else self.engine.read(address, size).data

    def _upload_managed(self, block: MemoryBlock, data: bytes) -> None:
        self.move(block.size)
        block.inflow.add(block.size, self.journal.location)
        self.engine.write(block.address, self.upload(block, data))

    def symbol(self, registered: tuple[int, int], symbols: Collection[str]) -> str:
        if registered not in self.registry.symbols:
            name = self._name_at(registered[1])
            own = in_unit(name, registered[0])
            self.registry.symbols[registered] = own if own in symbols else present(name, symbols)
        return self.registry.symbols[registered]

    def _name_at(self, address: int) -> str:
        found = b""
        while b"\0" not in found and len(found) < _MAX_NAME:
            found += self.process.read(address + len(found), _PAGE - (address + len(found)) % _PAGE)
        return found.partition(b"\0")[0].decode(errors="replace")

    def new_block(self, address: int, size: int, kind: MemoryKind) -> MemoryBlock:
        location = self.journal.location
        return self.blocks.add(MemoryBlock(address, size, kind, self.program.allocated_on(location), location))

    def look_for_pointer(self, address: int) -> None:
        """The address is about to be copied to or from. An aligned word lies in one page, so no new fault can come."""
        if address in limits.STACK and address % 8 == 0 and not self.blocks.find(address):
            held = int.from_bytes(self.process.read(address, 8), "little")
            if (block := self.blocks.find(held)) and block.is_callers and block.address == held:
                self.copied_pointer = self.journal.location, block

    def check_calls(self) -> None:
        if self.program.entry and self.journal.calls > limits.CALLS:
            raise Halt.because("time-limit.calls", most=limits.CALLS)

    def move(self, size: int) -> None:
        self.bytes_moved += size
        if self.program.entry and self.bytes_moved > limits.BYTES_MOVED:
            raise Halt.because("time-limit.bytes-moved", mib=limits.BYTES_MOVED // limits.MIB)
