"""cuRAND's host API. NVIDIA's library makes the numbers, and we put them where the program wants them."""

import ctypes
from ctypes import byref, c_double, c_float, c_int, c_size_t, c_uint64, c_void_p

import numpy as np

from worker.cudart.calls.table import Float, Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Halt
from worker.cudart.libraries.generators import Generator, curand
from worker.cudart.libraries.handles import Refused, Status
from worker.cudart.libraries.operands import Element, Operand
from worker.cudart.library_tasks import block_of, submit, with_status

_call = with_status(Status.CURAND_STATUS_LAUNCH_FAILURE)
_DIMENSIONS = 20_000
_DEFAULT_ORDER, _DYNAMIC_ORDER = 101, 104


def _check(status: int) -> None:
    if status:
        raise Refused("api-error.curand", Status(status))


@answers("curandCreateGenerator", "curandCreateGeneratorHost")
@_call
def _create(context: Context, where: int, kind: Int) -> None:
    context.need(where)
    _check(curand().curandCreateGeneratorHost(byref(handle := c_void_p()), kind))
    generator = Generator(handle, is_on_host=context.journal.name.endswith("Host"))
    context.give(where, "Q", context.libraries.generators.add(generator))


@answers("curandDestroyGenerator")
@_call
def _destroy(context: Context, handle: int) -> None:
    context.libraries.generators.destroy(handle)


@answers("curandSetStream")
@_call
def _set_stream(context: Context, handle: int, stream: int) -> None:
    context.libraries.generators.find(handle).stream = stream


@answers("curandSetPseudoRandomGeneratorSeed", "curandSetGeneratorOffset", "curandGenerateSeeds")
@_call
def _set_long(context: Context, handle: int, value: int) -> None:
    _check(context.libraries.generators.find(handle).call(context.journal.name, c_uint64(value)))


@answers("curandSetGeneratorOrdering")
@_call
def _set_ordering(context: Context, handle: int, order: Int) -> None:
    """The dynamic order differs from card to card, so the default will do for it."""
    generator = context.libraries.generators.find(handle)
    is_dynamic = order == _DYNAMIC_ORDER and not generator.is_on_host
    _check(generator.call(context.journal.name, _DEFAULT_ORDER if is_dynamic else order))


@answers("curandSetQuasiRandomGeneratorDimensions")
@_call
def _set_dimensions(context: Context, handle: int, value: Int) -> None:
    _check(context.libraries.generators.find(handle).call(context.journal.name, value))


@answers("curandGenerate", "curandGenerateUniform", "curandGenerateLongLong", "curandGenerateUniformDouble")
@_call
def _plain(context: Context, handle: int, output: int, count: int) -> None:
    _generate(context, handle, output, count)


@answers("curandGenerateNormal", "curandGenerateLogNormal")
@_call
def _normal(context: Context, handle: int, output: int, count: int, mean: Float, deviation: Float) -> None:
    _generate(context, handle, output, count, c_float(mean), c_float(deviation))


@answers("curandGenerateNormalDouble", "curandGenerateLogNormalDouble")
@_call
def _normal_double(context: Context, handle: int, output: int, count: int, mean: float, deviation: float) -> None:
    _generate(context, handle, output, count, c_double(mean), c_double(deviation))


@answers("curandGeneratePoisson")
@_call
def _poisson(context: Context, handle: int, output: int, count: int, mean: float) -> None:
    _check(0 if mean > 0 else Status.CURAND_STATUS_OUT_OF_RANGE)
    _generate(context, handle, output, count, c_double(mean))


def _generate(context: Context, handle: int, address: int, count: int, *parameters: object) -> None:
    generator, name = context.libraries.generators.find(handle), context.journal.name
    element = Element.LONG if name.endswith(("Double", "LongLong")) else Element.INT
    output = Operand("outputPtr", address, element, (count,), (1,))
    if not generator.is_on_host and count:
        if context.stream(generator.stream) in context.captures.places:
            raise Halt.because("unsupported.call", call=f"{name} in a graph")
        block_of(context, name, output, writes=True)
    if output.size > context.program.limits.host_bytes:
        raise MemoryError
    context.move(output.size)
    numbers = np.zeros(count, element.dtype)
    _check(generator.call(name, c_void_p(numbers.ctypes.data), c_size_t(count), *parameters))
    if not generator.is_on_host:
        submit(context, generator.stream, f"{count:,} numbers", lambda task: task.write(output, numbers))
    elif count:
        context.give(address, f"{numbers.nbytes}s", numbers.tobytes())


@answers(*(f"curandGet{table}{bits}" for table in ("DirectionVectors", "ScrambleConstants") for bits in (32, 64)))
@_call
def _table(context: Context, where: int, which: Int) -> None:
    name, bits = context.journal.name, int(context.journal.name[-2:])
    context.need(where)
    _check(getattr(curand(), name)(byref(table := c_void_p()), which))
    is_vectors = "Direction" in name
    data = ctypes.string_at(table, _DIMENSIONS * bits // 8 * (bits if is_vectors else 1))
    context.give(where, "Q", context.loans.lend((name, is_vectors and which), data))


@answers("curandGetVersion")
@_call
def _version(context: Context, where: int) -> None:
    _check(curand().curandGetVersion(byref(version := c_int())))
    context.give(where, "i", version.value)


@answers("curandGetProperty")
@_call
def _property(context: Context, which: Int, where: int) -> None:
    _check(curand().curandGetProperty(which, byref(value := c_int())))
    context.give(where, "i", value.value)
