"""The state of CUDA in one run of the student's program, which the calls read and change."""

import struct
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace

from worker.cudart.arrays import Arrays
from worker.cudart.backlog import Backlog
from worker.cudart.blocks import MemoryBlock, MemoryBlocks, MemoryKind
from worker.cudart.captures import Captures
from worker.cudart.device import Settings
from worker.cudart.errors import Error, Halt, Rejected
from worker.cudart.experiment import FLAG_BYTES, Boundary, Experiment
from worker.cudart.graphs import Work
from worker.cudart.handles import Handles, Loans
from worker.cudart.in_flight import InFlight
from worker.cudart.journal import Journal
from worker.cudart.libraries.handles import Libraries
from worker.cudart.managed import ManagedMemory
from worker.cudart.pages import PAGE
from worker.cudart.participation import Participation
from worker.cudart.pools import Pools
from worker.cudart.printer import Printer
from worker.cudart.process import HostProcess
from worker.cudart.program import HostProgram
from worker.cudart.refusals import PastLimit, Refusals, could_follow
from worker.cudart.stream_races import Operation, StreamRaces
from worker.cudart.streams import LEGACY, Step, Stream, Streams
from worker.cudart.usage import Usage
from worker.cudart.waits import Clock, Waits
from worker.engine import Contents, Engine, Footprint, present
from worker.model import limits
from worker.model.raw_findings import RawFinding, Variable
from worker.model.source import Location
from worker.ptx.demangle import in_unit

_MAX_NAME = 1 << 16
_SCALAR = 8
_LARGEST_MACHINE = 256 << 30
"""An allocation of more is a mistake on any machine, such as a negative size."""


@dataclass
class Registry:
    """What the program told us as it started: by host address, each one's unit and where its name lies."""

    units: int = 0
    kernels: dict[int, tuple[int, int]] = field(default_factory=dict)
    variables: dict[int, tuple[int, int]] = field(default_factory=dict)
    symbols: dict[tuple[int, int], str] = field(default_factory=dict)


class Context:
    def __init__(self, program: HostProgram, engine: Engine, process: HostProcess, experiment: Experiment) -> None:
        self.program, self.engine, self.process, self.boundary = program, engine, process, Boundary(experiment)
        self.journal, self.registry, self.participation = Journal(), Registry(), Participation()
        self.blocks, self.in_flight = MemoryBlocks(), InFlight(process, self.journal)
        self.streams = Streams(Waits(count_for_all=program.uses_flags))
        self.captures, self.races = Captures(self.streams.legacy, self.journal), StreamRaces(self.streams, self.journal)
        self.backlog = Backlog(self.streams, self.journal)
        self.handles, self.loans, self.pools, self.settings = Handles(), Loans(process), Pools(), Settings()
        self.graph_memory: dict[MemoryBlock, set[object]] = {}
        """With the graphs that hold on to each."""
        self.conditions: set[MemoryBlock] = set()
        self.twins: dict[MemoryBlock, int] = {}
        """Where the device has its copy of each pinned block that a kernel was given."""
        self.managed = ManagedMemory(process, self.races, self.journal, self._fetch_managed, self._upload_managed)
        self.partly_filled: set[Variable] = set()
        """Managed memory that the host has handed over with some of it unwritten."""
        self.usage, self.arrays, self.libraries, self.printer = Usage(), Arrays(), Libraries(), Printer(process)
        self.thread = 0
        """That of the call in hand."""
        self.default_stream = LEGACY
        """What the call in hand means by stream 0."""
        self.last_errors: dict[int, int] = {}
        self.lasting_error: Error | None = None
        """Once a kernel's assertion has failed, every call answers so."""
        self.host_function_clock: Clock = {}
        """While one runs: the work that comes before it."""
        self.detail: str | None = None
        """What the call in hand does, if it belongs in the timeline."""
        self.refused_launches: dict[str, bool] = {}
        """By kernel: whether the program has since asked for the last error."""
        self.refusals = Refusals()
        self.past_limit: PastLimit | None = None
        self.copied_pointer: tuple[Location | None, MemoryBlock] | None = None
        """The line of a copy to or from a variable that points to one of the caller's buffers, and that buffer."""
        self.unset_upload: Location | None = None
        """Of a call that gave the device host memory in which nothing had been stored."""
        self.fetched_garbage: dict[Location | None, dict[object, RawFinding]] = {}
        """By the line that fetched it: the errors that hold if it matters."""
        self.device_bytes = self.allocations = self.bytes_moved = self.bytes_printed = 0
        self.longest_thread = self.work_done = self.single_steps = 0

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

    def work(self, kind: str, perform: Callable[[Stream], None] = lambda stream: None) -> Work:
        return Work(kind, self.journal.locations, self.detail or "", perform)

    def submit(self, handle: int, work: Work) -> None:
        stream = self.stream(handle)
        if self.captures.record(stream, work):
            self.detail = f"{work.detail or work.kind}, captured"
        else:
            self.journal.entry.stream = stream.name
            self.backlog.submit(stream, work)

    def refuse_in_capture(self, stream: Stream) -> None:
        """For a call that would wait for the stream."""
        self.captures.refuse_wait(stream)

    def touched(self, what: str, step: Step, footprints: Iterable[Footprint]) -> None:
        operation = Operation(what, self.journal.entry, step)
        for each in footprints:
            if (block := self.blocks.find(each.address)) and block.holds(each.address):
                if block.is_dormant:
                    facts = {"what": what, "subject": block.variable}
                    self.journal.note(RawFinding.of("out-of-bounds.graph-memory", None, block.location, **facts))
                elif self.program.may_overlap:
                    self.races.add(operation, step, block, each)
                if each.kind != "read":
                    self.managed.written(block, each.address, each.size)

    def wait(self, clock: Clock) -> None:
        self.usage.waited(clock)
        self.journal.entry.is_wait = True
        self.streams.waits.add(clock)
        self.in_flight.finish(self.streams.has_finished)
        self.printer.flush()

    def wait_for_everything(self) -> None:
        self.wait(self.streams.everything())

    def end_host_function(self) -> None:
        """What it was free to touch, the thread that queued it is not."""
        self.host_function_clock = {}
        self.managed.to_device()
        self.in_flight.guard_all()

    def need(self, where: int) -> None:
        if not where:
            raise Rejected("api-error.null-result", call=self.journal.name)

    def fetch(self, block: MemoryBlock, address: int, size: int) -> bytes:
        """Device memory, on its way to the host."""
        return self._fetched(block, address, self.engine.read(address, size))

    def _fetched(self, block: MemoryBlock, address: int, contents: Contents) -> bytes:
        size, location, errors = len(contents.data), self.journal.location, list(contents.garbage)
        if size <= _SCALAR and not self.program.entry:  # One value is fetched only to be looked at.
            self.note_used(contents)
        # Thrust allocates and fetches a result within one call, padding and all.
        is_a_librarys = not block.name and block.location == location and size <= FLAG_BYTES
        if contents.written is not None and not contents.written.all() and not is_a_librarys:
            errors.append(RawFinding.of("uninitialized-read.fetched", location, block.location, subject=block.variable))
        for error in errors:
            known = self.fetched_garbage.setdefault(location, {})
            known.setdefault((error.kind, error.location, error.subject), error.but(time=self.journal.now))
        return self.boundary.to_host(contents, address, location)

    def note_used(self, contents: Contents, but_from: Collection[Variable] = ()) -> None:
        """The host looks at these bytes. Padding leaves some of them defined, and is no mistake."""
        if contents.known is not None and not contents.known.any():
            errors = (each for each in contents.garbage if each.kind == "uninitialized-read.memory")
            self.journal.absorb(each for each in errors if each.subject not in but_from)

    def upload(self, block: MemoryBlock, data: bytes) -> bytes:
        """Host memory, on its way to the device's block."""
        self.participation.uploaded(block, data)
        if data.endswith(bytes([limits.STALE]) * 4):
            self.unset_upload = self.unset_upload or self.journal.location
        return self.boundary.to_device(data)

    def _fetch_managed(self, block: MemoryBlock, address: int, size: int) -> Contents:
        """The host may never look at most of it. Garbage there counts where it does, or where a second run can tell."""
        self.move(size * self.managed.is_counted)
        contents = self.engine.read(address, size)
        if not self.program.entry:
            return contents
        return replace(contents, data=self._fetched(block, address, contents), garbage=())

    def _upload_managed(self, block: MemoryBlock, data: bytes, written: Footprint | None) -> None:
        self.move(block.size)
        block.inflow.add(block.size, self.journal.location)
        if written:
            self.partly_filled.add(block.variable)
            self.engine.scatter(written, self.upload(block, data))
        else:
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
            found += self.process.read(address + len(found), PAGE - (address + len(found)) % PAGE)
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

    def past_our_limit(self, size: int, side: str, most: int) -> RawFinding | None:
        """An allocation has failed. In an exercise the limit is part of the task; in `run` it is only ours."""
        if self.program.entry or size > _LARGEST_MACHINE:
            return None
        return RawFinding.of("unsupported.program-memory", self.journal.location, size=size, side=side, mib=most >> 20)

    def note_past_limit(self, size: int, side: str, most: int) -> None:
        """The program is told of the failure, and may do with less."""
        if (finding := self.past_our_limit(size, side, most)) and not self.past_limit:
            self.past_limit = PastLimit(finding, self.participation.launches, self.noticed())

    def allocated(self) -> None:
        """An allocation has succeeded, so those that failed on its line were attempts."""
        self.journal.forgive(location := self.journal.location)
        if self.past_limit and self.past_limit.finding.location == location:
            self.past_limit.was_tried_again = True

    def noticed(self, afterwards: Iterable[RawFinding] = (), *, has_failed: bool = False) -> list[RawFinding]:
        """The journal's findings. `afterwards` are the harness's own, and `has_failed` is the program's own word."""
        kept = self.journal.noticed(without=self.refusals.handled(self.participation.launches))
        return self.journal.noticed() if has_failed or could_follow([*kept, *afterwards]) else kept

    def check_calls(self) -> None:
        if self.program.entry and self.journal.calls > limits.CALLS:
            raise Halt.because("time-limit.calls", most=limits.CALLS)

    def move(self, size: int) -> None:
        self.bytes_moved += size
        if self.program.entry and self.bytes_moved > limits.BYTES_MOVED:
            raise Halt.because("time-limit.bytes-moved", mib=limits.BYTES_MOVED // limits.MIB)
