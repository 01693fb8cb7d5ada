"""Launches."""

import math
import struct
from functools import partial

from worker.cudart import device
from worker.cudart.atomics import without_seeding_reads
from worker.cudart.blocks import MemoryKind
from worker.cudart.calls.functions import blocks_a_multiprocessor, kernel_at, shared_allowance
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Halt, Rejected
from worker.cudart.experiment import FLAG_BYTES
from worker.cudart.graphs import Work
from worker.cudart.streams import Stream
from worker.cudart.zero_copy import ZeroCopy
from worker.engine import MAX_PRINTED, DeviceSettings, Dim3, Ending, Footprint, Launch, Outcome
from worker.model import limits
from worker.model.findings import Code
from worker.model.raw_findings import RawFinding
from worker.ptx.demangle import bare_name
from worker.ptx.syntax import Function

_CONFIGURATION, _ATTRIBUTE = struct.Struct("<6IQQQI"), struct.Struct("<i4x3i52x")
_NODE = struct.Struct("<Q7I4x")
"""`cudaKernelNodeParams`, up to the arguments."""
_COOPERATIVE, _CLUSTER, _EVENTS = 2, 4, {7, 12}
_WORK_A_MILLISECOND = 10**10


@answers("__warpgrade_no_configuration")
def _plain_call(context: Context) -> None:
    context.journal.name = "launch"
    raise Rejected("api-error.no-grid", error=Error.MISSING_CONFIGURATION)


@answers("__cudaLaunchKernel", "cudaLaunchKernel", "cudaLaunchCooperativeKernel")
def _launch(
    context: Context, launcher: int, xy: int, z: Int, block_xy: int, block_z: Int, at: int, shared: int, handle: int
) -> None:
    journal, grid, block = context.journal, _dim3(xy, z), _dim3(block_xy, block_z)
    if journal.name.startswith("__"):
        journal.name = "launch"
    is_cooperative = journal.name == "cudaLaunchCooperativeKernel"
    context.submit(handle, launch_work(context, launcher, grid, block, shared, at, is_cooperative=is_cooperative))


@answers("cudaLaunchKernelExC")
def _launch_with_attributes(context: Context, configuration: int, launcher: int, at: int) -> None:
    x, y, z, *block, shared, handle, first, count = context.read(configuration, _CONFIGURATION)
    listed = (context.read(first + n * _ATTRIBUTE.size, _ATTRIBUTE) for n in range(min(count, 64)))
    attributes = {each[0]: each[1:] for each in listed}
    if max(attributes.get(_CLUSTER, (1,))) > 1 or attributes.keys() & _EVENTS:
        raise Halt.because("unsupported.clusters")
    shape = (x, y, z), (block[0], block[1], block[2])
    is_cooperative = bool(attributes.get(_COOPERATIVE, (0,))[0])
    context.submit(handle, launch_work(context, launcher, *shape, shared, at, is_cooperative=is_cooperative))


def launch_work(
    context: Context, launcher: int, grid: Dim3, block: Dim3, shared: int, at: int, *, is_cooperative: bool = False
) -> Work:
    """`at` points to a pointer to each argument."""
    kernel = kernel_at(context, launcher)
    shown = ", ".join([_shown(grid), _shown(block), *[str(shared)] * bool(shared)])
    context.detail = f"`{bare_name(kernel.name)}<<<{shown}>>>`"
    if refusal := _refusal(context, kernel, grid, block, shared):
        context.refused_launches[kernel.name] = False
        raise refusal
    if is_cooperative:
        most = device.MULTIPROCESSORS * blocks_a_multiprocessor(context, kernel, math.prod(block), shared)
        if math.prod(grid) > most:
            error = Error.COOPERATIVE_LAUNCH_TOO_LARGE
            raise Rejected("api-error.cooperative-grid", error=error, blocks=math.prod(grid), most=most)
    if context.refused_launches.pop(kernel.name, False):
        context.journal.forgive(kernel.name)

    parameters = kernel.parameters
    if parameters:
        context.need(at)
    launch = Launch(
        kernel=kernel.name,
        grid=grid,
        block=block,
        shared_bytes=shared,
        arguments=context.process.gather(at, [each.size for each in parameters]) if parameters else (),
        alignments=tuple(each.alignment for each in parameters),
        is_cooperative=is_cooperative,
        wants_footprints=context.program.may_overlap,
        heap_bytes=context.settings.heap_bytes,
        device=_as_kernels_see_it(context) if context.program.module.calls_device_runtime else None,
    )
    work = context.work("kernel", partial(_perform, context, kernel, launch))
    return work._replace(parameters=_NODE.pack(launcher, *grid, *block, shared), arguments=launch.arguments)


def _as_kernels_see_it(context: Context) -> DeviceSettings:
    settings, facts = context.settings, device.facts(context.program.architecture, context.program.limits.device_bytes)
    return DeviceSettings(
        limits=tuple(settings.sizes.get(*each) for each in enumerate(limits.DEVICE_LIMITS)),
        attributes=tuple((fact.attribute, fact.value) for fact in facts.values() if fact.attribute),
        shared_allowances=tuple(settings.shared_allowances.items()),
    )


def _perform(context: Context, kernel: Function, launch: Launch, stream: Stream) -> None:
    if context.program.entry and context.participation.launches == limits.LAUNCHES:
        raise Halt.because("time-limit.launches", most=limits.LAUNCHES)
    step, pinned = context.streams.enqueue(stream), ZeroCopy(context)
    context.managed.to_device()
    arguments = tuple(map(pinned.translated, map(context.boundary.to_device, launch.arguments), launch.alignments))
    if arguments != launch.arguments:
        launch = launch.model_copy(update={"arguments": arguments})
    outcome = context.boundary.launch(context.engine, launch, context.participation.launches)
    what, footprints = f"`{bare_name(kernel.name)}`", pinned.on_host(outcome.footprints)
    context.touched(what, step, without_seeding_reads(context.program, footprints))
    context.usage.launched(step, outcome.work)
    if outcome.may_write_anywhere:
        context.managed.all_written()
    if _waits_for_host(context, outcome, footprints):
        raise Halt.because("unsupported.waits-for-host", kernel=bare_name(kernel.name))
    _take(context, outcome, kernel)
    pinned.bring_back(what, step, footprints)


def _waits_for_host(context: Context, outcome: Outcome, footprints: list[Footprint]) -> bool:
    """A launch runs to its end within its call, so it would never see a flag that the host sets afterwards."""
    if outcome.ending is not Ending.ENDLESS or not context.program.uses_flags:
        return False
    polled = (context.blocks.find(each.address) for each in footprints if each.size <= FLAG_BYTES)
    return any(block and (block.is_pinned or block.kind is MemoryKind.MANAGED) for block in polled)


def _take(context: Context, outcome: Outcome, kernel: Function) -> None:
    context.participation.launched(outcome.bytes_read)
    context.longest_thread += outcome.longest_thread
    context.work_done += outcome.work
    context.streams.milliseconds += outcome.work / _WORK_A_MILLISECOND
    if outcome.printed and (context.bytes_printed < MAX_PRINTED or not context.program.entry):
        context.bytes_printed += len(outcome.printed)
        context.printer.add(outcome.printed)
    if context.program.entry or outcome.ending is not Ending.FINISHED:  # No wait need follow.
        context.printer.flush()
    noticed = outcome.noticed
    if outcome.bad_address is not None and _is_the_hosts(context, outcome.bad_address):
        noticed = tuple(_on_device(context, seen, outcome.bad_address, kernel) for seen in noticed)
    context.journal.absorb(noticed)
    if not context.program.entry and any(seen.kind == "assertion-failed.assert" for seen in noticed):
        context.lasting_error = Error.ASSERT  # A program may expect this, and go on to say so.
    elif outcome.ending is not Ending.FINISHED:
        raise Halt(outcome.ending)


def _is_the_hosts(context: Context, address: int) -> bool:
    block = context.blocks.find(address)
    if block and block.is_pinned and not block.is_freed and block.holds(address):
        raise Halt.because("unsupported.stored-pinned-pointer")
    return not block.is_on_device if block else context.process.is_readable(address)


def _on_device(context: Context, seen: RawFinding, address: int, kernel: Function) -> RawFinding:
    if seen.code not in (Code.OUT_OF_BOUNDS, Code.MISALIGNED_ACCESS):
        return seen
    block = context.blocks.find(address)
    return RawFinding.of(
        "host-pointer-on-device.followed",
        *(None, seen.location),
        time=seen.time,
        kernel=bare_name(kernel.name),
        use_line=seen.location,
        block=block.variable if block else None,
        is_symbol=address in context.registry.variables,
    )


def _refusal(context: Context, kernel: Function, grid: Dim3, block: Dim3, shared: int) -> Rejected | None:
    refusal = partial(Rejected, attempt=kernel.name, kernel=bare_name(kernel.name))
    if not all(grid):
        return refusal("api-error.no-blocks")
    if not all(block):
        return refusal("api-error.no-threads")
    if math.prod(block) > (most := min(kernel.max_threads or limits.MAX_THREADS, limits.MAX_THREADS)):
        is_own = most < limits.MAX_THREADS
        return refusal("api-error.too-many-threads", threads=math.prod(block), most=most, is_own_bound=is_own)
    for what, extents, bounds in (("block", block, limits.MAX_BLOCK), ("grid", grid, limits.MAX_GRID)):
        for axis, extent, bound in zip("xyz", extents, bounds, strict=True):
            if extent > bound:
                return refusal("api-error.extent", what=what, axis=axis, extent=extent, most=bound)
    if shared > (allowed := shared_allowance(context, kernel)):
        return refusal("api-error.dynamic-shared", size=shared, allowed=allowed)
    return None


def _dim3(xy: int, z: int) -> Dim3:
    return xy % (1 << 32), xy >> 32, z % (1 << 32)


def _shown(extents: Dim3) -> str:
    return str(extents[0]) if extents[1:] == (1, 1) else f"dim3{extents}"
