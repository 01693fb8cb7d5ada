"""Runs a case by calling the student's host function, in a process of its own."""

from collections.abc import Callable, Sequence
from functools import partial

from worker.cudart import crashes, diagnosis, serving
from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.context import Context
from worker.cudart.errors import Halt
from worker.cudart.experiment import Experiment
from worker.cudart.launcher import ExitInfo
from worker.cudart.process import Garbled, Gone, HostProcess, Stuck
from worker.cudart.program import HostProgram
from worker.drivers import calling
from worker.drivers.arguments import Argument
from worker.drivers.base import Driver, RunResult
from worker.engine import POISON, Buffer, Contents, Ending, Engine, Outcome
from worker.model.raw_findings import RawFinding
from worker.ptx.debug_info import Type

_ALIGNMENT = 16


class HostDriver(Driver):
    uses = "call()"

    def __init__(self, program: HostProgram, engine: Engine, experiment: Experiment) -> None:
        super().__init__(engine)
        self._program, self._process = program, HostProcess(program.launcher, program.limits.host_bytes)
        self._context = Context(program, engine, self._process, experiment)
        self._context.journal.is_called_by_exercise = program.build.has_our_code
        self._buffers: dict[MemoryBlock, Buffer] = {}
        self._on_host: dict[int, bytes] = {}
        """What each of the harness's host buffers held when the entry last returned."""
        self._integers: set[int] = set()
        self._arguments_at: int | None = None
        self._ending = Ending.FINISHED
        self._is_leaving = False
        self._remains: ExitInfo | None = None
        self._attempt(self._serve)  # Its initialisers run now.

    def close(self) -> None:
        self._end()

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        block = self._keep(self.engine.allocate(buffer, data), buffer, MemoryKind.DEVICE)
        if data:
            self._context.participation.uploaded(block, data)
        return block.address

    def allocate_on_host(self, buffer: Buffer, data: bytes | None) -> int:
        address, data = 0, bytes([POISON]) * buffer.size if data is None else data

        def place() -> None:
            nonlocal address
            address = self._map(buffer.size)
            self._keep(address, buffer, MemoryKind.HOST)
            self._process.write(address, data)

        self._attempt(place)
        address = address or len(self._on_host)  # The case is over, but the harness has yet to hear so.
        self._on_host[address] = data
        return address

    def read(self, address: int, size: int) -> Contents:
        return Contents(self._on_host[address]) if address in self._on_host else self.engine.read(address, size)

    def call(self, arguments: Sequence[Argument], result: Type | None) -> tuple[Outcome, bytes]:
        numbers = (
            each.data for each in arguments if (each.type.is_scalar and each.type.name not in ("float", "double"))
        )
        self._integers.update(int.from_bytes(data, "little", signed=True) for data in numbers if len(data) <= 8)
        returned = b""

        def invoke() -> None:
            nonlocal returned
            passed = [self._by_address(each.data) if each.is_indirect else each for each in arguments]
            at, room = self._arguments_at or 0, None
            if result and calling.is_returned_in_memory(result):
                passed.insert(0, room := self._by_address(bytes([POISON]) * result.size))
            self._process.write(at, calling.frame(passed, result))
            self._process.resume(self._program.entry or 0)
            self._serve()
            if result and room:
                returned = self._process.read(int.from_bytes(room.data, "little"), result.size)
            elif result:
                returned = calling.returned(self._process.read(at + calling.RESULT_AT, calling.RESULT_BYTES), result)
            for block in self._context.blocks.all(MemoryKind.HOST):
                self._on_host[block.address] = self._context.in_flight.peek(block.address, block.size)

        self._context.longest_thread = self._context.work_done = 0
        self._attempt(invoke)
        outcome = Outcome(self._ending, longest_thread=self._context.longest_thread, work=self._context.work_done)
        return outcome, returned

    def _by_address(self, data: bytes) -> Argument:
        address = self._map(len(data))
        self._process.write(address, data)
        return Argument(address.to_bytes(8, "little"), calling.ADDRESS)

    def _map(self, size: int) -> int:
        if not (address := self._process.map(size, _ALIGNMENT)):
            raise crashes.vanished(self._program.entry_name, had_begun=False)
        return address

    def finish(self, result: RunResult) -> None:
        """Lets its destructors run, since they may free memory, and ends it."""
        context = self._context
        result.left_to_host = self._left_to_host() if self._ending is Ending.FINISHED else None
        explained = partial(diagnosis.explained, context, integers=self._integers)
        found = [*map(explained, result.noticed)]

        def leave() -> None:
            self._is_leaving = True
            context.in_flight.open_all()
            self._process.resume(0)
            self._serve()

        self._attempt(leave)
        result.noticed = [*map(explained, context.noticed(found)), *found]
        result.noticed += (
            leak for leak in diagnosis.leaks(context) if leak.location and self._ending is Ending.FINISHED
        )
        result.fetched_garbage = {
            at: [*map(explained, errors.values())] for at, errors in context.fetched_garbage.items()
        }
        result.ending, result.printed = self._ending, self._end().printed
        result.usage = context.usage
        result.timeline, result.boundary = context.journal.timeline, context.boundary
        outputs = [block for block, buffer in self._buffers.items() if not buffer.is_input]
        result.host_output_bytes = sum(b.size for b in outputs) * all(b.kind is MemoryKind.HOST for b in outputs)

    def _keep(self, address: int, buffer: Buffer, kind: MemoryKind) -> MemoryBlock:
        block = self._context.blocks.add(MemoryBlock(address, buffer.size, kind, buffer.name, is_callers=True))
        self._buffers[block] = buffer
        return block

    def _end(self) -> ExitInfo:
        self._remains = self._remains or self._process.end()
        return self._remains

    def _left_to_host(self) -> RawFinding | None:
        inputs = [block.size for block, buffer in self._buffers.items() if buffer.is_input]
        answers = (self.read(b.address, b.size).data for b, buffer in self._buffers.items() if not buffer.is_input)
        return self._context.participation.fault(min(inputs, default=0), answers, self._program.entry_name)

    def _attempt(self, action: Callable[[], None]) -> None:
        """Does nothing once the case is over."""
        if self._ending is Ending.FINISHED and (halt := self._halt_of(action)):
            self._ending = halt.ending
            if halt.finding:
                self._context.journal.note(halt.finding)

    def _halt_of(self, action: Callable[[], None]) -> Halt | None:
        context, journal = self._context, self._context.journal
        try:
            action()
        except serving.STOPS as stop:
            return serving.halt_for(context, stop)
        except (Gone, Stuck, Garbled) as silence:
            journal.begin("", ())
            if halt := crashes.past_a_limit(self._end(), self._program.limits):
                return halt
            if not isinstance(silence, Gone):
                return Halt.because("time-limit.stuck" if isinstance(silence, Stuck) else "host-crash.garbled")
            if not self._is_leaving:
                return crashes.vanished(self._program.entry_name, had_begun=journal.calls > 1)
        return None

    def _serve(self) -> None:
        self._arguments_at = serving.serve(self._context)
