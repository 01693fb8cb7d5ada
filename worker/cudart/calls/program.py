"""What a program does besides calling CUDA: nvcc's registration of its kernels, and the ways to end or fork it."""

from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Halt
from worker.engine import Ending


@answers("__cudaRegisterFatBinary")
def _register_unit(context: Context) -> int:
    """Units register in the order in which they were linked, and we number them from 1."""
    context.registry.units += 1
    return context.registry.units


@answers("__cudaUnregisterFatBinary")
def _unregister_unit(context: Context) -> None:
    """The program is ending."""
    context.printer.flush()
    context.managed.check_ends()


@answers("__warpgrade_no_host_memory")
def _no_host_memory(context: Context, size: int) -> None:
    if finding := context.past_our_limit(size, "host", context.program.limits.host_bytes):
        raise Halt(Ending.UNSUPPORTED, finding)


@answers("__cudaRegisterFatBinaryEnd")
def _nothing(context: Context) -> None:
    """The engines have their own builds."""


@answers("__cudaRegisterFunction")
def _register_kernel(context: Context, unit: int, launcher: int, _: int, name: int) -> None:
    context.registry.kernels[launcher] = unit, name


@answers("__cudaRegisterVar")
def _register_variable(context: Context, unit: int, shadow: int, _: int, name: int) -> None:
    context.registry.variables[shadow] = unit, name


@answers("pthread_create")
def _thread(context: Context) -> None:
    raise Halt.because("unsupported.host-threads")


@answers("exit")
def _exit(context: Context, status: Int) -> None:
    raise Halt.because("host-crash.exit", status=status % 256, entry=context.program.entry_name)


@answers("__assert_fail")
def _assertion(context: Context) -> None:
    raise Halt.because("host-crash.assert")


@answers("abort")
def _abort(context: Context) -> None:
    raise Halt.because("host-crash.abort")
