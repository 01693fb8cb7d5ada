"""Calls of the device runtime, with which a kernel launches others. `dynamic/runtime.py` answers them."""

from collections.abc import Sequence

from worker.ptx.syntax import DEVICE_RUNTIME
from worker.simulator.program.addresses import address_of
from worker.simulator.program.operands import Operation
from worker.simulator.program.program import Unsupported
from worker.simulator.program.steps import AccessKind, Op, OpKind, Passed, RuntimeCall, ValueUse
from worker.simulator.program.types import U32, U64

_PARAMETERS = {
    "GetParameterBufferV2": "vddv",
    "LaunchDeviceV2": "vv",
    "GetParameterBuffer": "vv",
    "LaunchDevice": "vvddvv",
    "GetLastError": "",
    "PeekAtLastError": "",
    "GetErrorName": "v",
    "GetErrorString": "v",
    "StreamCreateWithFlags": "8v",
    "StreamDestroy": "v",
    "StreamWaitEvent": "vvv",
    "EventCreateWithFlags": "8v",
    "EventRecord": "vv",
    "EventRecordWithFlags": "vvv",
    "EventDestroy": "v",
    "Malloc": "8v",
    "Free": "v",
    "MemcpyAsync": "vvvvv",
    "Memcpy2DAsync": "vvvvvvvv",
    "MemsetAsync": "vvvv",
    "Memset2DAsync": "vvvvvv",
    "RuntimeGetVersion": "4",
    "GetDevice": "4",
    "GetDeviceCount": "4",
    "DeviceGetAttribute": "4vv",
    "DeviceGetLimit": "8v",
}
"""`v` is a value and `d` a `dim3`. A digit is a pointer to an answer of so many bytes."""
_READ, _WRITE = (AccessKind(reads=not writes, writes=writes).flags for writes in (False, True))


def runtime_call(op: Operation, symbol: str, arguments: Sequence[Passed], results: Sequence[int]) -> RuntimeCall:
    name = symbol.removeprefix(DEVICE_RUNTIME).removesuffix("_ptsz")
    if name not in _PARAMETERS:
        raise Unsupported(f"`cuda{name}` in a kernel")
    values, pointers = list[int](), list[tuple[int, int]]()
    for kind, (register, slot) in zip(_PARAMETERS[name], arguments, strict=True):
        if kind == "d" and slot:
            values += (_extent(op, slot, axis) for axis in range(3))
        elif register is None or kind == "d":
            raise op.unsupported()
        elif kind == "v":
            values.append(register)
        else:
            pointers.append((register, int(kind)))
    if name == "Malloc":
        op.ops.append(Op(OpKind.MALLOC, (block := op.temporary(U64),), tuple(values)))
        values = [block]
    elif name == "Free":
        op.ops.append(Op(OpKind.FREE, (), tuple(values)))
    (result,), answers = results, [op.temporary(U64 if size == 8 else U32) for _, size in pointers]
    op.ops.append(Op(OpKind.RUNTIME, (result, *answers), tuple(values)))
    for (pointer, size), answer in zip(pointers, answers, strict=True):
        op.ops.append(Op(OpKind.STORE, (), (pointer, answer), (_WRITE, 0, 0, size, 1, False)))
    is_per_thread = symbol.endswith("_ptsz")
    return RuntimeCall(
        instruction=op.instruction, ops=op.ops, effect=ValueUse.USED, name=name, is_per_thread=is_per_thread
    )


def _extent(op: Operation, slot: int, axis: int) -> int:
    target, address = op.temporary(U32), op.constant(address_of(slot), U64)
    op.ops.append(Op(OpKind.LOAD, (target,), (address,), (_READ, 0, 4 * axis, 4, 1, False)))
    return target
