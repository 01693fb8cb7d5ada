"""Answers one grid's calls of the device runtime, as `tests/hardware/device_runtime` recorded them on a card."""

import math
from collections import Counter
from collections.abc import Callable, Hashable
from enum import IntEnum
from typing import Any

from worker.engine import DeviceSettings, Dim3
from worker.model import limits
from worker.model.findings import Severity
from worker.model.raw_findings import RawFinding
from worker.ptx.demangle import bare_name, counterpart
from worker.simulator.core.device import Answer, Device, Kernel
from worker.simulator.dynamic.work import TAIL, Caller, Grid, Queue, Transfer
from worker.simulator.program.addresses import address_of, slot_of
from worker.simulator.program.program import Unsupported
from worker.simulator.program.shape import Shape
from worker.simulator.program.steps import RuntimeCall

_LEGACY, _PER_THREAD, _TAIL, _FIRE_AND_FORGET = 1, 2, 3, 4
_DEVICE_TO_DEVICE, _ANY_DIRECTION = 3, 4
_NON_BLOCKING, _DISABLE_TIMING = 1, 2
_VERSION = 6000
"""The device runtime's own, in CUDA 13 too."""
_MAX_PARAMETER_BYTES = 32764
_FIRST_HANDLE = 1 << 62


class Error(IntEnum):
    """The values of `cudaError_t`."""

    SUCCESS = 0
    INVALID_VALUE = 1
    MEMORY_ALLOCATION = 2
    INVALID_CONFIGURATION = 9
    INVALID_PITCH_VALUE = 12
    INVALID_MEMCPY_DIRECTION = 21
    LAUNCH_MAX_DEPTH_EXCEEDED = 65
    LAUNCH_PENDING_COUNT_EXCEEDED = 69
    INVALID_DEVICE = 101
    INVALID_RESOURCE_HANDLE = 400
    LAUNCH_OUT_OF_RESOURCES = 701

    @property
    def c_name(self) -> str:
        return f"cuda{'Error' * bool(self)}{self.name.title().replace('_', '')}"


_DESCRIPTIONS = {
    Error.SUCCESS: "no error",
    Error.INVALID_VALUE: "invalid argument",
    Error.MEMORY_ALLOCATION: "out of memory",
    Error.INVALID_CONFIGURATION: "invalid configuration argument",
    Error.INVALID_PITCH_VALUE: "invalid pitch argument",
    Error.INVALID_MEMCPY_DIRECTION: "invalid copy direction for memcpy",
    Error.LAUNCH_MAX_DEPTH_EXCEEDED: "launch would exceed maximum depth of nested launches",
    Error.LAUNCH_PENDING_COUNT_EXCEEDED: (
        "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount"
    ),
    Error.INVALID_DEVICE: "invalid device ordinal",
    Error.INVALID_RESOURCE_HANDLE: "invalid resource handle",
    Error.LAUNCH_OUT_OF_RESOURCES: "too many resources requested for launch",
}


class _Rejected(Exception):
    """The thread hears the error, and goes on. With no kind, it is no mistake."""

    def __init__(self, error: Error, kind: str = "", **facts: Any) -> None:
        self.error, self.kind, self.facts = error, kind, facts


_CALLS: dict[str, Callable[..., Any]] = {}


def _answers(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(method: Callable[..., Any]) -> Callable[..., Any]:
        _CALLS.update(dict.fromkeys(names, method))
        return method

    return register


class Runtime:
    """A method gives the call's `Answer`, or nothing for plain success."""

    def __init__(self, device: Device, settings: DeviceSettings, shape: Shape, number: int, pending: int) -> None:
        """`number` tells this grid's handles from any other's. `pending` launches cannot end before it does."""
        self._device, self._settings, self._shape, self._pending = device, settings, shape, pending
        self._first_handle = _FIRST_HANDLE | number << 32
        self._begin()

    def _begin(self) -> None:
        self.queue = Queue()
        self.noticed: dict[Hashable, RawFinding] = {}
        self.buffers: dict[int, Grid | None] = {}
        """For parameters, by address."""
        self._handles: dict[int, str] = {}
        self._errors: dict[int, Error] = {}
        self._at_once = Counter[int]()

    def serve(self, count: int, site: int, thread: int, time: int, *arguments: int) -> Answer:
        """`count` starts again with each pass over the grid."""
        if not count:
            self._begin()
        self._caller = Caller(self._device.site(site), thread, time)
        call = self._caller.site.step
        assert isinstance(call, RuntimeCall)
        self._call = call
        try:
            answer: Answer = _CALLS[call.name](self, *arguments) or Answer()
        except _Rejected as rejection:
            self._errors[thread] = rejection.error
            if rejection.kind:
                self._note(rejection.kind, error=rejection.error.c_name, **rejection.facts)
            return Answer(rejection.error)
        return answer._replace(has_children=bool(self.queue.children))

    def _note(self, kind: str, **facts: Any) -> None:
        site, _, time = self._caller
        if (kind, site) not in self.noticed:
            name = "a launch" if self._call.name.startswith("Launch") else f"`cuda{self._call.name}`"
            self.noticed[kind, site] = RawFinding.of(kind, *site.locations, time=time, call=name, **facts)

    @_answers("GetLastError")
    def _get_last_error(self) -> Answer:
        return Answer(self._errors.pop(self._caller.thread, 0))

    @_answers("PeekAtLastError")
    def _peek_at_last_error(self) -> Answer:
        return Answer(self._errors.get(self._caller.thread, 0))

    @_answers("GetErrorName", "GetErrorString")
    def _describe(self, code: int) -> Answer:
        if code not in _DESCRIPTIONS:
            raise Unsupported(f"`cuda{self._call.name}` in a kernel, of an error that only the host gets")
        text = Error(code).c_name if self._call.name == "GetErrorName" else _DESCRIPTIONS[Error(code)]
        return Answer(self._device.memory.constant_text(text))

    @_answers("GetDevice", "GetDeviceCount")
    def _one_device(self) -> Answer:
        return Answer(value=self._call.name == "GetDeviceCount")

    @_answers("RuntimeGetVersion")
    def _version(self) -> Answer:
        return Answer(value=_VERSION)

    @_answers("DeviceGetAttribute")
    def _attribute(self, attribute: int, device: int) -> Answer:
        if device:
            raise _Rejected(Error.INVALID_DEVICE, "api-error.device-call")
        if not self._settings.attributes:
            raise Unsupported("`cudaDeviceGetAttribute` where the exercise launches the kernel")
        return Answer(value=dict(self._settings.attributes).get(attribute, 0))

    @_answers("DeviceGetLimit")
    def _limit(self, limit: int) -> Answer:
        if limit >= len(self._settings.limits):
            raise _Rejected(Error.INVALID_VALUE, "api-error.device-call")
        return Answer(value=self._settings.limits[limit])

    @_answers("Malloc")
    def _allocated(self, address: int) -> Answer:
        if not address:
            raise _Rejected(Error.MEMORY_ALLOCATION)
        return Answer(value=address)

    @_answers("Free")
    def _freed(self, _address: int) -> None:
        """The core has done it, as for `Malloc`."""

    @_answers("StreamCreateWithFlags")
    def _create_stream(self, flags: int) -> Answer:
        if flags > _NON_BLOCKING:
            raise _Rejected(Error.INVALID_VALUE, "api-error.device-call")
        return self._create("stream")

    @_answers("EventCreateWithFlags")
    def _create_event(self, flags: int) -> Answer:
        if not flags & _DISABLE_TIMING:
            raise _Rejected(Error.INVALID_VALUE, "api-error.device-event-flags")
        return self._create("event")

    @_answers("StreamDestroy", "EventDestroy")
    def _destroy(self, handle: int) -> None:
        self._handles[self._own(handle, self._call.name.removesuffix("Destroy").lower())] = "destroyed"

    @_answers("EventRecord", "EventRecordWithFlags")
    def _record(self, event: int, stream: int, _flags: int = 0) -> None:
        self.queue.record(self._own(event, "event"), self._ordinary_stream(stream))

    @_answers("StreamWaitEvent")
    def _wait(self, stream: int, event: int, _flags: int) -> None:
        self.queue.wait(self._ordinary_stream(stream), self._own(event, "event"))

    def _create(self, what: str) -> Answer:
        self._handles[handle := self._first_handle + len(self._handles)] = what
        return Answer(value=handle)

    def _own(self, handle: int, what: str) -> int:
        if self._handles.get(handle) != what:
            facts = {"what": what, "is_destroyed": self._handles.get(handle) == "destroyed"}
            raise _Rejected(Error.INVALID_RESOURCE_HANDLE, "api-error.device-handle", **facts)
        return handle

    def _stream(self, handle: int) -> Hashable:
        thread = self._caller.thread
        if handle == _PER_THREAD or (not handle and self._call.is_per_thread):
            return "thread", thread
        if handle <= _LEGACY:
            return "block", self._shape.block_of(thread)
        if handle == _FIRE_AND_FORGET:
            return "own", len(self.queue.children)
        return TAIL if handle == _TAIL else ("named", self._own(handle, "stream"))

    def _ordinary_stream(self, handle: int) -> Hashable:
        if handle in (_TAIL, _FIRE_AND_FORGET):
            raise _Rejected(Error.INVALID_VALUE, "api-error.device-event-stream")
        return self._stream(handle)

    @_answers("GetParameterBuffer")
    def _buffer(self, _alignment: int, size: int) -> Answer:
        self.buffers[address := self._device.memory.reserve_private(min(size, _MAX_PARAMETER_BYTES))] = None
        return Answer(address)

    @_answers("GetParameterBufferV2")
    def _configure(self, function: int, *shape: int) -> Answer:
        kernel = self._kernel(function)
        address = self._buffer(0, max((at + size for _, at, size in kernel.layout), default=0)).result
        self.buffers[address] = _grid(kernel, address, *shape)
        return Answer(address)

    @_answers("LaunchDevice")
    def _launch_as(self, function: int, address: int, *shape_and_stream: int) -> None:
        kernel, address = self._kernel(function), address or self._buffer(0, 0).result
        if address in self.buffers and all(
            self._device.memory.holds(address + at, size) for _, at, size in kernel.layout
        ):
            self.buffers[address] = _grid(kernel, address, *shape_and_stream[:-1])
        self._launch(address, shape_and_stream[-1])

    @_answers("LaunchDeviceV2")
    def _launch(self, address: int, stream: int) -> None:
        if (grid := self.buffers.get(address)) is None:
            raise _Rejected(Error.INVALID_VALUE, "api-error.device-call")
        self.buffers[address] = None
        self._check(grid)
        self._add(grid, stream)

    def _kernel(self, address: int) -> Kernel:
        function = self._device.program.function_at(address)
        if function is None or not function.is_kernel:
            raise Unsupported("a launch of something that is no kernel")
        return self._device.kernel(function.name)

    def _check(self, grid: Grid) -> None:
        function = grid.kernel.function

        def refuse(kind: str, **facts: Any) -> _Rejected:
            return _Rejected(Error.INVALID_CONFIGURATION, f"api-error.{kind}", kernel=bare_name(function.name), **facts)

        # A child with nothing to do, as for a vertex with no neighbours, is harmless unless its error is misread.
        if not all(grid.grid + grid.block):
            raise refuse("no-threads" if all(grid.grid) else "no-blocks", severity=Severity.WARNING)
        if (threads := math.prod(grid.block)) > (most := min(function.max_threads or 1 << 32, limits.MAX_THREADS)):
            raise refuse("too-many-threads", threads=threads, most=most, is_own_bound=most < limits.MAX_THREADS)
        for what, extents, bounds in (("block", grid.block, limits.MAX_BLOCK), ("grid", grid.grid, limits.MAX_GRID)):
            for axis, extent, bound in zip("xyz", extents, bounds, strict=True):
                if extent > bound:
                    raise refuse("extent", what=what, axis=axis, extent=extent, most=bound)
        allowances = dict(self._settings.shared_allowances)
        allowed = allowances.get(counterpart(function.name, allowances) or "")
        allowed = max(limits.SHARED_BYTES - grid.kernel.shared_bytes, 0) if allowed is None else allowed
        if grid.shared_bytes > allowed:
            raise refuse("dynamic-shared", size=grid.shared_bytes, allowed=allowed)

    def _add(self, work: Grid | Transfer, stream: int) -> None:
        """Ordinary children end while their parent runs, so only those that are queued at one moment surely add up."""
        most, certain = self._settings.limits[limits.PENDING_LAUNCHES], self._pending + len(self.queue.tails)
        if certain + self._at_once[self._caller.time] >= most:
            raise _Rejected(Error.LAUNCH_PENDING_COUNT_EXCEEDED, "api-error.too-many-pending", most=most)
        if certain + len(self.queue.children) >= most:
            self._note("api-error.many-pending", severity=Severity.WARNING, most=most)
        self.queue.add(work, self._caller, self._stream(stream))
        self._at_once[self._caller.time] += stream != _TAIL

    @_answers("MemcpyAsync")
    def _copy(self, target: int, source: int, size: int, kind: int, stream: int) -> None:
        self._copy_2d(target, size, source, size, size, 1, kind, stream)

    @_answers("Memcpy2DAsync")
    def _copy_2d(
        self, target: int, pitch: int, source: int, source_pitch: int, width: int, height: int, kind: int, stream: int
    ) -> None:
        if kind not in (_DEVICE_TO_DEVICE, _ANY_DIRECTION):
            raise _Rejected(Error.INVALID_MEMCPY_DIRECTION, "api-error.device-copy-direction")
        if width and height:
            rows = self._rows(target, pitch, width, height), self._rows(source, source_pitch, width, height)
            self._add(Transfer(*rows, width), stream)

    @_answers("MemsetAsync")
    def _fill(self, target: int, value: int, size: int, stream: int) -> None:
        self._fill_2d(target, size, value, size, 1, stream)

    @_answers("Memset2DAsync")
    def _fill_2d(self, target: int, pitch: int, value: int, width: int, height: int, stream: int) -> None:
        if width and height:
            self._add(Transfer(self._rows(target, pitch, width, height), None, width, value & 0xFF), stream)
            if value & 0xFF:
                self._note("api-error.device-memset", severity=Severity.WARNING)

    def _rows(self, start: int, pitch: int, width: int, height: int) -> range:
        if width > pitch:
            raise _Rejected(Error.INVALID_PITCH_VALUE, "api-error.device-call")
        memory = self._device.memory
        if not memory.is_global(slot_of(start)):
            raise _Rejected(Error.INVALID_VALUE, "api-error.device-range", is_global=False)
        if start < address_of(slot_of(start)) or not memory.holds(start, (height - 1) * pitch + width):
            raise _Rejected(Error.INVALID_VALUE, "api-error.device-range", is_global=True)
        return range(start, start + height * pitch, pitch)


def _grid(kernel: Kernel, address: int, *shape: int) -> Grid:
    x, y, z, *rest, shared_bytes = shape
    block: Dim3 = (rest[0], rest[1], rest[2])
    return Grid(kernel, (x, y, z), block, shared_bytes, slot_of(address))
