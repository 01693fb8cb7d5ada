"""Asking about a kernel, and changing what it may use."""

from itertools import accumulate

from worker.cudart import device
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Halt, Rejected
from worker.cudart.pages import rounded_up
from worker.model import limits
from worker.ptx.syntax import Function

_MAX_DYNAMIC_SHARED, _CARVEOUT, _FOR_CLUSTERS = 8, 9, range(10, 16)
_ATTRIBUTES = "QQQiiiiiii88x"
_REGISTERS = 32


def kernel_at(context: Context, launcher: int) -> Function:
    functions = context.program.module.functions
    if launcher in context.registry.kernels:
        function = functions[context.symbol(context.registry.kernels[launcher], functions)]
        if function.is_kernel:
            return function
    raise Rejected("api-error.no-kernel", error=Error.INVALID_RESOURCE_HANDLE)


def shared_allowance(context: Context, kernel: Function) -> int:
    return context.settings.shared_allowances.get(kernel.name, limits.SHARED_BYTES - _static_shared(context, kernel))


def blocks_a_multiprocessor(context: Context, kernel: Function, threads: int, shared: int) -> int:
    if shared > shared_allowance(context, kernel):
        return 0
    by_threads = device.THREADS_A_MULTIPROCESSOR // rounded_up(threads, 32)
    by_shared = _most_shared(context) // max(1, shared + _static_shared(context, kernel))
    return min(device.BLOCKS_A_MULTIPROCESSOR, by_threads, by_shared)


@answers("__cudaGetKernel", "cudaGetKernel")
def _handle(context: Context, where: int, launcher: int) -> None:
    context.give(where, "Q", launcher)


@answers("cudaFuncSetAttribute", "cudaKernelSetAttributeForDevice")
def _set_attribute(context: Context, launcher: int, attribute: Int, value: Int) -> None:
    kernel = kernel_at(context, launcher)
    if attribute == _MAX_DYNAMIC_SHARED:
        if not 0 <= value <= _most_shared(context) - _static_shared(context, kernel):
            raise Rejected("api-error.shared-attribute", most=_most_shared(context))
        context.settings.shared_allowances[kernel.name] = value
    elif attribute == _CARVEOUT:
        if not -1 <= value <= 100:
            raise Rejected("api-error.carveout", number=value)
        context.settings.carveouts[kernel.name] = value
    elif attribute in _FOR_CLUSTERS:
        raise Halt.because("unsupported.clusters")
    else:
        raise Rejected("api-error.choice", number=attribute, what="cudaFuncAttribute")


@answers("cudaFuncSetCacheConfig", "cudaFuncSetSharedMemConfig")
def _prefer(context: Context, launcher: int) -> None:
    kernel_at(context, launcher)


@answers("cudaFuncGetAttributes")
def _attributes(context: Context, where: int, launcher: int) -> None:
    kernel, version = kernel_at(context, launcher), context.program.architecture
    sizes, threads = (_static_shared(context, kernel), 0, 0), kernel.max_threads or limits.MAX_THREADS
    shared = shared_allowance(context, kernel), context.settings.carveouts.get(kernel.name, -1)
    context.give(where, _ATTRIBUTES, *sizes, threads, _REGISTERS, version, version, 0, *shared)


@answers("cudaFuncGetName")
def _name(context: Context, where: int, launcher: int) -> None:
    kernel_at(context, launcher)
    context.give(where, "Q", context.registry.kernels[launcher][1])


@answers("cudaFuncGetParamInfo")
def _parameter(context: Context, launcher: int, index: int, offset_at: int, size_at: int) -> None:
    parameters = kernel_at(context, launcher).parameters
    if index >= len(parameters):
        raise Rejected("api-error.choice", number=index, what="parameter of the kernel")
    *_, end = accumulate(
        parameters[: index + 1], lambda end, each: rounded_up(end, each.alignment) + each.size, initial=0
    )
    context.give(offset_at, "Q", end - parameters[index].size)
    if size_at:
        context.give(size_at, "Q", parameters[index].size)


@answers("cudaOccupancyMaxActiveBlocksPerMultiprocessor", "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags")
def _occupancy(context: Context, where: int, launcher: int, threads: Int, shared: int) -> None:
    kernel = kernel_at(context, launcher)
    if threads < 1:
        raise Rejected("api-error.empty-block", threads=threads)
    context.give(where, "i", blocks_a_multiprocessor(context, kernel, threads, shared))


@answers("cudaOccupancyAvailableDynamicSMemPerBlock")
def _available_shared(context: Context, where: int, launcher: int, blocks: Int, threads: Int) -> None:
    kernel = kernel_at(context, launcher)
    if threads < 1:
        raise Rejected("api-error.empty-block", threads=threads)
    if not 1 <= blocks <= (most := blocks_a_multiprocessor(context, kernel, threads, 0)):
        raise Rejected("api-error.blocks-do-not-fit", most=most)
    share = _most_shared(context) // blocks // 256 * 256 - _static_shared(context, kernel)
    context.give(where, "Q", max(0, min(share, shared_allowance(context, kernel))))


def _static_shared(context: Context, kernel: Function) -> int:
    return context.program.build.static_shared.get(kernel.name, 0)


def _most_shared(context: Context) -> int:
    return device.SHARED_BYTES_ON_REQUEST[context.program.architecture]
