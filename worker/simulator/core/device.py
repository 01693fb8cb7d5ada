"""One simulated device in the core, and the answers to what it asks while it runs."""

import ctypes
import struct
import weakref
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, NamedTuple

import numpy as np

from worker.engine import Launch, present
from worker.model import limits
from worker.ptx.demangle import demangle
from worker.ptx.syntax import Function
from worker.simulator.core import printf
from worker.simulator.core.encoding import encode
from worker.simulator.core.library import NO_ROOM, REJECTED, Decode, Host, Place, Print, Serve, library, numbers
from worker.simulator.core.memory import Memory
from worker.simulator.core.textures import Textures
from worker.simulator.instructions import decode
from worker.simulator.machine.frames import Frame, Site
from worker.simulator.machine.stops import TooBig
from worker.simulator.options import Options, Room
from worker.simulator.program.program import Program, Unsupported
from worker.simulator.program.residency import static_shared_bytes
from worker.simulator.program.routine import Routine
from worker.simulator.program.types import Array

_MAX_STRING = 4096
_LAUNCH = struct.Struct("17Q")
"""The `Launch` of `native/pass.h`."""
_BITS, _RANGES = 1, 2
"""Its `Footprints`."""


class Kernel(NamedTuple):
    """What every launch of one needs."""

    function: Function
    number: int
    sizes: tuple[int, ...]
    slots: bytes
    """Of its parameters, after their count."""
    shared_bytes: int
    layout: tuple[tuple[int, int, int], ...]
    """Each parameter's slot, offset and size, where a parent packs them into one buffer."""


class Answer(NamedTuple):
    """To a call of the device runtime."""

    result: int = 0
    value: int = 0
    """What it stores through its pointer."""
    has_children: bool = False
    """The grid has queued work that may run beside it."""


class Result(NamedTuple):
    work: int
    longest_thread: int
    time: int
    events: Array
    printed: bytes


class Device:
    def __init__(self, program: Program, room: Room) -> None:
        self.program = program
        self.routines: list[Routine] = []
        self.failure: BaseException | None = None
        """What an answer raised. It cannot pass through the core, which stops the launch instead."""
        self.serve: Callable[..., Answer]
        """The device runtime of the grid that is running."""
        self._frames: dict[int, Frame] = {}
        self._kernels: dict[str, Kernel] = {}
        self._results = numbers(*[0] * 7)
        self._functions = list(program.module.functions.values())
        self._host = Host(
            Decode(self._answer(Device._decode)),
            Place(self._answer(Device._place)),
            Print(self._answer(Device._print)),
            Serve(self._answer(Device._serve)),
        )
        bounds = (
            room.data_bytes,
            limits.DEVICE_HEAP_BYTES,
            limits.THREAD_STACK_BYTES,
            limits.MAX_RECURSION,
            room.printed_bytes,
        )
        machine = library().wg_open(self._host, numbers(*bounds, len(self._functions)), program.module.is_debug)
        if not machine:
            raise MemoryError
        weakref.finalize(self, library().wg_close, machine)
        self.call = _caller(machine)
        self.memory, self.textures = Memory(program, self.call), Textures(self.call)

    def reset(self, poison: int) -> None:
        if not self.call("reset", poison):
            self._frames.clear()
        self.memory.reset()
        self.textures.reset()

    def kernel(self, symbol: str) -> Kernel:
        if symbol not in self._kernels:
            program = self.program
            function = program.module.functions[present(symbol, program.module.functions)]
            slots = [self.memory.at(program.slot(each)).slot for each in function.parameters]
            self._kernels[symbol] = Kernel(
                function,
                program.function_numbers[function.name],
                tuple(each.size for each in function.parameters),
                bytes(numbers(len(slots), *slots)),
                static_shared_bytes(program.module, function),
                tuple(_layout(function, slots)),
            )
        return self._kernels[symbol]

    def launch(
        self,
        kernel: Kernel,
        launch: Launch,
        resident: int,
        options: Options,
        work: int,
        workspace: int,
        *,
        is_child: bool,
    ) -> Result:
        """A child's parameters are in place already."""
        footprints = _BITS * launch.wants_footprints
        if self.program.launches_kernels and (footprints or (is_child and options.checks_ordering)):
            footprints = _RANGES
        if launch.heap_bytes > limits.DEVICE_HEAP_BYTES:
            self.call("grow_heap", launch.heap_bytes)
        header = _LAUNCH.pack(
            kernel.number, *launch.grid, *launch.block, launch.shared_bytes, resident, max(work, 0),
            options.budget.thread or 0, options.checks_ordering, options.backwards, options.profiles, options.threads,
            footprints, workspace,
        )  # fmt: skip
        values = [value[:size].ljust(size, b"\0") for value, size in zip(launch.arguments, kernel.sizes, strict=True)]
        self.call(
            "launch", b"".join([header, bytes(8)] if is_child else [header, kernel.slots, *values]), self._results
        )
        work, longest, time, events, count, printed, size = self._results[:]
        words = np.frombuffer(ctypes.string_at(events, 8 * count) if count else b"", np.int64)
        return Result(work, longest, time, words, ctypes.string_at(printed, size) if size else b"")

    def frame(self, number: int) -> Frame:
        pending, facts = [number], numbers(0, 0)
        while pending and (wanted := pending[-1]) not in self._frames:
            self.call("frame", wanted, facts)
            routine, call = facts
            if call and (call >> 32) - 1 not in self._frames:
                pending.append((call >> 32) - 1)
                continue
            self._frames[pending.pop()] = Frame(self.routines[routine], *(self.site(call) if call else ()))
        return self._frames[number]

    def site(self, number: int) -> Site:
        frame = self.frame((number >> 32) - 1)
        return Site(frame, frame.routine.steps[number & 0xFFFFFFFF])

    def _answer(self, method: Callable[..., int]) -> Callable[..., int]:
        device = weakref.proxy(self)

        @wraps(method)
        def answer(*arguments: Any) -> int:
            try:
                return method(device, *arguments)
            except BaseException as error:
                device.failure = error
                return -1

        return answer

    def _decode(self, number: int, depth: int) -> int:
        """A function is decoded afresh for each depth of recursion, which gives that depth its own variables."""
        function = self._functions[number]
        if function.body is None:
            raise Unsupported(f"the function `{demangle(function.name)}`")
        routine = Routine(self.program, function, decode)
        words = encode(routine)
        try:
            self.call("load", words.buffer_info()[0], len(words))
        except ValueError:
            raise Unsupported(f"the code of `{demangle(function.name)}`") from None
        self.routines.append(routine)
        return len(self.routines) - 1

    def _place(self, slot: int) -> int:
        self.memory.find(slot)
        return 0

    def _print(self, template: int, arguments: int) -> int:
        def number(address: int, width: int) -> int:
            self.call("argument", address % 2**64, width, value := numbers(0))
            return int(value[0])

        def string(address: int) -> bytes:
            text = ctypes.create_string_buffer(_MAX_STRING)
            size = self.call("string", address, text, _MAX_STRING)
            return text.raw[:size]

        text, count = printf.render(string(template), arguments, number, string)
        self.call("print", text, len(text))
        return count

    def _serve(self, words: Any, count: int) -> int:
        words[0], words[1], has_children = self.serve(*words[:count])
        return has_children


def _layout(function: Function, slots: list[int]) -> Iterator[tuple[int, int, int]]:
    offset = 0
    for slot, parameter in zip(slots, function.parameters, strict=True):
        offset += -offset % max(parameter.alignment, 1)
        yield slot, offset, parameter.size
        offset += parameter.size


def _caller(machine: int) -> Callable[..., int]:
    core = library()

    def call(name: str, *arguments: Any) -> int:
        answer: int = getattr(core, f"wg_{name}")(machine, *arguments)
        if answer == NO_ROOM:
            raise TooBig("memory")
        if answer == REJECTED:
            raise ValueError(f"the core rejected `{name}`")
        return answer

    return call
