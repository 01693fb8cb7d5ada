"""Launches, and asking about kernels."""

import math
import struct
from functools import partial

from worker.cudart import device
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Halt, Rejected
from worker.cudart.graphs import Work
from worker.cudart.streams import Stream
from worker.cudart.zero_copy import ZeroCopy
from worker.engine import MAX_PRINTED, Dim3, Ending, Launch, Outcome
from worker.model import limits
from worker.model.findings import Code
from worker.model.raw_findings import RawFinding
from worker.ptx.demangle import bare_name
from worker.ptx.syntax import Function

_MAX_DYNAMIC_SHARED = 8
_ATTRIBUTES = "QQQiiiiii96x"
_REGISTERS = 32
_CONFIGURATION, _ATTRIBUTE = struct.Struct("<6IQQQI"), struct.Struct("<i4xi60x")
_COOPERATIVE, _CLUSTER = 2, 4
_WORK_A_MILLISECOND = 10**10


@answers("__cudaPushCallConfiguration")
def _push(context: Context, grid: int, grid_z: Int, block: int, block_z: Int, shared: int, stream: int) -> None:
    packed = struct.pack("<QiQiQQ", grid, grid_z, block, block_z, shared, stream)
    context.configurations[context.thread].append((packed, context.journal.locations))


@answers("__cudaPopCallConfiguration")
def _pop(context: Context, grid_at: int, block_at: int, shared_at: int, stream_at: int) -> None:
    if not context.configurations[context.thread]:
        raise Rejected("api-error.no-grid", error=Error.MISSING_CONFIGURATION)
    packed, context.launch_locations[context.thread] = context.configurations[context.thread].pop()
    for where, part in zip((grid_at, block_at, shared_at, stream_at), struct.unpack("12s12s8s8s", packed), strict=True):
        context.process.write(where, part)


@answers("__cudaGetKernel")
def _handle(context: Context, where: int, launcher: int) -> None:
    context.give(where, "Q", launcher)


@answers("__cudaLaunchKernel", "cudaLaunchKernel", "cudaLaunchCooperativeKernel")
def _launch(
    context: Context, launcher: int, xy: int, z: Int, block_xy: int, block_z: Int, at: int, shared: int, handle: int
) -> None:
    journal, grid, block = context.journal, _dim3(xy, z), _dim3(block_xy, block_z)
    if journal.name.startswith("__"):  # It comes from nvcc's own function, which has the kernel's line.
        journal.name, journal.locations = "launch", context.launch_locations.get(context.thread, ())
    is_cooperative = journal.name == "cudaLaunchCooperativeKernel"
    context.submit(handle, launch_work(context, launcher, grid, block, shared, at, is_cooperative=is_cooperative))


@answers("cudaLaunchKernelExC")
def _launch_with_attributes(context: Context, configuration: int, launcher: int, at: int) -> None:
    x, y, z, *block, shared, handle, first, count = context.read(configuration, _CONFIGURATION)
    listed = (context.read(first + n * _ATTRIBUTE.size, _ATTRIBUTE) for n in range(min(count, 64)))
    attributes = {each[0]: each[1] for each in listed}
    if attributes.get(_CLUSTER, 1) > 1:
        raise Halt.because("unsupported.clusters")
    shape = (x, y, z), (block[0], block[1], block[2])
    is_cooperative = bool(attributes.get(_COOPERATIVE))
    context.submit(handle, launch_work(context, launcher, *shape, shared, at, is_cooperative=is_cooperative))


def launch_work(
    context: Context, launcher: int, grid: Dim3, block: Dim3, shared: int, at: int, *, is_cooperative: bool = False
) -> Work:
    """`at` points to a pointer to each argument."""
    kernel = _kernel(context, launcher)
    shown = ", ".join([_shown(grid), _shown(block), *[str(shared)] * bool(shared)])
    context.detail = f"`{bare_name(kernel.name)}<<<{shown}>>>`"
    if refusal := _refusal(context, kernel, grid, block, shared):
        context.refused_launches[kernel.name] = False
        raise refusal
    if is_cooperative:
        most = device.MULTIPROCESSORS * _blocks_a_multiprocessor(context, kernel, math.prod(block), shared)
        if math.prod(grid) > most:
            error = Error.COOPERATIVE_LAUNCH_TOO_LARGE
            raise Rejected("api-error.cooperative-grid", error=error, blocks=math.prod(grid), most=most)
    if context.refused_launches.pop(kernel.name, False):
        context.journal.forgive(kernel.name)

    parameters = kernel.parameters
    pointers = context.read(at, struct.Struct(f"<{len(parameters)}Q")) if parameters else ()
    launch = Launch(
        kernel=kernel.name,
        grid=grid,
        block=block,
        shared_bytes=shared,
        arguments=tuple(context.process.read(at, each.size) for at, each in zip(pointers, parameters, strict=True)),
        alignments=tuple(each.alignment for each in parameters),
        is_cooperative=is_cooperative,
        wants_footprints=context.program.may_overlap,
    )
    return context.work("kernel", partial(_perform, context, kernel, launch))


def _perform(context: Context, kernel: Function, launch: Launch, stream: Stream) -> None:
    if context.program.entry and context.participation.launches == limits.LAUNCHES:
        raise Halt.because("time-limit.launches", most=limits.LAUNCHES)
    step, pinned = context.streams.enqueue(stream), ZeroCopy(context)
    context.managed.to_device()
    arguments = map(pinned.translated, map(context.boundary.to_device, launch.arguments), launch.alignments)
    launch = launch.model_copy(update={"arguments": tuple(arguments)})
    outcome = context.boundary.launch(context.engine, launch, context.participation.launches)
    context.touched(f"`{bare_name(kernel.name)}`", step, outcome.footprints)
    context.usage.launched(step, outcome.work)
    if outcome.may_write_anywhere:
        context.managed.all_written()
    _take(context, outcome, kernel)
    pinned.bring_back(step)


def _take(context: Context, outcome: Outcome, kernel: Function) -> None:
    context.participation.launched(outcome.bytes_read)
    context.longest_thread += outcome.longest_thread
    context.work_done += outcome.work
    context.streams.milliseconds += outcome.work / _WORK_A_MILLISECOND
    if outcome.printed and (context.bytes_printed < MAX_PRINTED or not context.program.entry):
        context.bytes_printed += len(outcome.printed)
        context.process.print(outcome.printed)
    noticed = outcome.noticed
    if outcome.bad_address is not None and _is_the_hosts(context, outcome.bad_address):
        noticed = tuple(_on_device(context, seen, outcome.bad_address, kernel) for seen in noticed)
    context.journal.absorb(noticed)
    if outcome.ending is not Ending.FINISHED:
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
    if math.prod(block) > (most := min(kernel.max_threads or device.MAX_THREADS, device.MAX_THREADS)):
        is_own = most < device.MAX_THREADS
        return refusal("api-error.too-many-threads", threads=math.prod(block), most=most, is_own_bound=is_own)
    for what, extents, bounds in (("block", block, device.MAX_BLOCK), ("grid", grid, device.MAX_GRID)):
        for axis, extent, bound in zip("xyz", extents, bounds, strict=True):
            if extent > bound:
                return refusal("api-error.extent", what=what, axis=axis, extent=extent, most=bound)
    if shared > (allowed := _shared_allowance(context, kernel)):
        return refusal("api-error.dynamic-shared", size=shared, allowed=allowed)
    return None


@answers("cudaFuncSetAttribute")
def _set_attribute(context: Context, launcher: int, attribute: Int, value: Int) -> None:
    kernel = _kernel(context, launcher)
    if attribute == _MAX_DYNAMIC_SHARED:
        if not 0 <= value <= device.SHARED_BYTES_ON_REQUEST - _static_shared(context, kernel):
            raise Rejected("api-error.shared-attribute", most=device.SHARED_BYTES_ON_REQUEST)
        context.shared_allowances[kernel.name] = value


@answers("cudaFuncSetCacheConfig")
def _prefer(context: Context, launcher: int) -> None:
    _kernel(context, launcher)


@answers("cudaFuncGetAttributes")
def _attributes(context: Context, where: int, launcher: int) -> None:
    kernel, version = _kernel(context, launcher), context.program.architecture
    sizes, threads = (_static_shared(context, kernel), 0, 0), kernel.max_threads or device.MAX_THREADS
    context.give(
        where, _ATTRIBUTES, *sizes, threads, _REGISTERS, version, version, 0, _shared_allowance(context, kernel)
    )


@answers("cudaOccupancyMaxActiveBlocksPerMultiprocessor", "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags")
def _occupancy(context: Context, where: int, launcher: int, threads: Int, shared: int) -> None:
    kernel = _kernel(context, launcher)
    if threads < 1:
        raise Rejected("api-error.empty-block", threads=threads)
    context.give(where, "i", _blocks_a_multiprocessor(context, kernel, threads, shared))


def _blocks_a_multiprocessor(context: Context, kernel: Function, threads: int, shared: int) -> int:
    by_threads = device.THREADS_A_MULTIPROCESSOR // (-(-threads // 32) * 32)
    by_shared = device.SHARED_BYTES_ON_REQUEST // max(1, shared + _static_shared(context, kernel))
    return min(device.BLOCKS_A_MULTIPROCESSOR, by_threads, by_shared)


def _kernel(context: Context, launcher: int) -> Function:
    functions = context.program.module.functions
    if launcher in context.registry.kernels:
        function = functions[context.symbol(context.registry.kernels[launcher], functions)]
        if function.is_kernel:
            return function
    raise Rejected("api-error.no-kernel", error=Error.INVALID_RESOURCE_HANDLE)


def _static_shared(context: Context, kernel: Function) -> int:
    return context.program.build.static_shared.get(kernel.name, 0)


def _shared_allowance(context: Context, kernel: Function) -> int:
    return context.shared_allowances.get(kernel.name, device.SHARED_BYTES - _static_shared(context, kernel))


def _dim3(xy: int, z: int) -> Dim3:
    return xy % (1 << 32), xy >> 32, z % (1 << 32)


def _shown(extents: Dim3) -> str:
    return str(extents[0]) if extents[1:] == (1, 1) else f"dim3{extents}"
