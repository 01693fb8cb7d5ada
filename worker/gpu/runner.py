"""The process that touches the card. It ends with its submission, and takes a poisoned context with it."""

import ctypes
import os
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import cached_property, partial
from importlib import import_module
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

from worker.engine import POISON, DeviceSettings
from worker.gpu import bulk
from worker.gpu.context import CARD_HEAP_BYTES, CARD_PENDING_LAUNCHES, Needs, is_exclusive, larger_stack, make_context
from worker.gpu.lock import GpuLock
from worker.gpu.messages import TIMED_LAUNCH_SECONDS, Card, CardLimits, DriverError, Reply, Request
from worker.gpu.stopwatch import Stopwatch
from worker.model.limits import PENDING_LAUNCHES

if TYPE_CHECKING:
    from worker.gpu.textures import Textures

_OLDEST = (7, 5)
_libc = ctypes.CDLL(None)


class _Overtime(Exception):
    pass


class Runner:
    def __init__(self, driver: Any, judge: Connection, turns: GpuLock) -> None:
        self._driver, self._judge, self._turns = driver, judge, turns
        self._textures: Textures | None = None
        self._cubin = b""
        self._limits = CardLimits()
        self._seconds_left = self._limits.seconds
        """For all the launches of the case."""
        self._buffers: dict[int, Any] = {}
        self._module: Any = None
        self._needs: Needs | None = None
        self._has_heap = False
        # The driver writes printf's output, and failed assertions, to this process's own descriptors.
        self._printed = os.open("printed", os.O_RDWR | os.O_CREAT | os.O_APPEND)

    def serve(self) -> None:
        while True:
            request = Request.model_validate_json(self._judge.recv_bytes())
            try:
                with self._turns.working(alone=request.timed):
                    reply, data = getattr(self, f"_{request.action}")(request)
            except _Overtime:
                reply, data = Reply(timed_out=True), None
            except (self._driver.Error, DriverError) as error:
                reply, data = Reply(error=str(error), printed=self._take_printed()), None
            self._judge.send_bytes(reply.model_dump_json().encode())
            if reply.error or reply.timed_out:
                return
            if data is not None:
                bulk.send(self._judge, data)

    def _load(self, request: Request) -> tuple[Reply, None]:
        if self._textures:
            self._textures.clear()
        while self._buffers:
            self._buffers.popitem()[1].free()
        self._limits = request.limits or CardLimits()
        self._seconds_left = self._limits.seconds
        cubin = bulk.receive(self._judge, request.size)
        if self._needs is None or cubin != self._cubin:
            self._needs = Needs(cubin)
        self._module, self._cubin = None, cubin
        if self._needs.heap and not self._has_heap:  # The driver refuses once a kernel has used the heap.
            self._driver.Context.set_limit(self._driver.limit.MALLOC_HEAP_SIZE, CARD_HEAP_BYTES)
            self._has_heap = True
        self._module = self._driver.module_from_buffer(self._cubin)
        return Reply(), None

    def _bind(self, request: Request) -> tuple[Reply, None]:
        from worker.gpu.textures import Textures  # Slow to import, and few programs have textures.

        assert request.texture
        self._textures = self._textures or Textures()
        return Reply(address=self._textures.bind(request.texture)), None

    def _unbind(self, request: Request) -> tuple[Reply, None]:
        assert self._textures
        self._textures.unbind(request.address)
        return Reply(), None

    def _allocate(self, request: Request) -> tuple[Reply, None]:
        if request.address:
            from worker.gpu.mapping import MappedMemory

            buffer = MappedMemory(request.address, request.size)
        else:
            buffer = self._driver.mem_alloc(request.size)
        self._buffers[int(buffer)] = buffer
        self._driver.memset_d8(int(buffer), POISON, request.size)
        self._driver.Context.synchronize()  # Or it could still be running when somebody else begins to time.
        return Reply(address=int(buffer)), None

    def _free(self, request: Request) -> tuple[Reply, None]:
        self._buffers.pop(request.address).free()
        return Reply(), None

    def _locate(self, request: Request) -> tuple[Reply, None]:
        address, size = self._module.get_global(request.symbol)
        return Reply(address=int(address), size=size), None

    def _copy(self, request: Request) -> tuple[Reply, None]:
        self._driver.memcpy_dtod(request.address, request.source, request.size)
        self._driver.Context.synchronize()
        return Reply(), None

    def _write(self, request: Request) -> tuple[Reply, None]:
        self._driver.memcpy_htod(request.address, bulk.receive(self._judge, request.size))
        return Reply(), None

    def _read(self, request: Request) -> tuple[Reply, bytearray]:
        data = bytearray(request.size)
        self._driver.memcpy_dtoh(data, request.address)
        return Reply(), data

    def _launch(self, request: Request) -> tuple[Reply, None]:
        driver, kernel = self._driver, self._module.get_function(request.symbol)
        # The exercise's dynamic shared memory must not eat into the 48 KiB that a student may declare.
        _allow_shared(driver, kernel, request.shared_bytes)
        for descriptor in (1, 2):
            os.dup2(self._printed, descriptor)

        assert self._needs
        if self._needs.launches_kernels:
            self._make_room_for_children(request.device or DeviceSettings())
        with (
            self._turns.launching(),
            larger_stack(driver) if self._needs.dynamic_stack(request.symbol) else nullcontext(),
        ):
            if self._textures:
                self._textures.before_launch()
            launch = self._prepared(kernel, request)
            started = self._stopwatch.start() if request.timed else None
            launch()
            finished = driver.Event().record()
            began = time.monotonic()
            deadline = began + min(self._seconds_left, TIMED_LAUNCH_SECONDS if request.timed else self._limits.seconds)
            while True:
                is_late = time.monotonic() > deadline
                if finished.query():
                    break
                if is_late:
                    raise _Overtime
                time.sleep(0.0002)
            self._seconds_left -= time.monotonic() - began
            driver.Context.synchronize()
            if self._textures:
                self._textures.after_launch()
        facts = self._stopwatch.facts(self._cubin, kernel, request) if request.with_facts else None
        figure = self._stopwatch.milliseconds(started, finished) if started else 0
        return Reply(printed=self._take_printed(), figure=figure, facts=facts), None

    def _make_room_for_children(self, settings: DeviceSettings) -> None:
        context, limit = self._driver.Context, self._driver.limit(PENDING_LAUNCHES)
        if context.get_limit(limit) < (wanted := max(settings.limits[PENDING_LAUNCHES], CARD_PENDING_LAUNCHES)):
            context.set_limit(limit, wanted)
        for symbol, size in settings.shared_allowances:
            _allow_shared(self._driver, self._module.get_function(symbol), size)

    def _prepared(self, kernel: Any, request: Request) -> Callable[[], None]:
        launch_in = partial(kernel._launch_kernel, request.grid, request.block, request.arguments, request.shared_bytes)
        if not request.is_cooperative:
            return partial(launch_in, None)
        from worker.gpu.cooperative import CooperativeLaunch

        return CooperativeLaunch(request, launch_in, self._driver.Stream()).start

    def _bandwidth(self, request: Request) -> tuple[Reply, None]:
        return Reply(figure=self._stopwatch.copy_gb_per_second()), None

    @cached_property
    def _stopwatch(self) -> Stopwatch:
        return Stopwatch(self._driver)

    def _take_printed(self) -> str:
        _libc.fflush(None)
        printed = os.pread(self._printed, self._limits.printed_bytes, 0)
        os.ftruncate(self._printed, 0)
        return printed.decode(errors="replace")


def preload() -> None:
    for message in (Request, Reply):
        message.model_rebuild()
    with suppress(ImportError):  # `main` says why.
        import_module("pycuda.driver")


def _allow_shared(driver: Any, kernel: Any, size: int) -> None:
    """It is never lowered, since the kernel may launch itself with more."""
    attribute = driver.function_attribute.MAX_DYNAMIC_SHARED_SIZE_BYTES
    if size > kernel.get_attribute(attribute):
        kernel.set_attribute(attribute, size)


def main(card_index: str, descriptor: int) -> int:
    judge, index, cards = Connection(descriptor), int(card_index), 0
    try:
        import pycuda.driver as driver

        driver.init()
        cards = driver.Device.count()
        device = driver.Device(index)
        if device.compute_capability() < _OLDEST:
            raise RuntimeError(f"{device.name()} is older than Turing, which CUDA 13 needs")
        turns, exclusive = GpuLock(), is_exclusive(driver, device)
        if not exclusive:
            make_context(driver, device, turns)
    except Exception as error:
        judge.send_bytes(Reply(error=f"PyCUDA could not open a card: {error}", cards=cards).model_dump_json().encode())
        return 1
    architecture = "sm_{}{}".format(*device.compute_capability())
    card = Card(name=device.name(), architecture=architecture, index=index)
    judge.send_bytes(Reply(card=card, cards=cards).model_dump_json().encode())
    if exclusive:  # A runner on standby would keep every other slot off the card.
        judge.poll(None)
        try:
            make_context(driver, device, turns)
        except driver.Error as error:
            refusal = f"another process holds the card, which is in exclusive-process mode ({error})"
            judge.send_bytes(Reply(error=refusal).model_dump_json().encode())
            return 1
    runner = Runner(driver, judge, turns)
    runner.serve()
    os._exit(0)  # Freeing buffers would wait for a kernel that may never end.
