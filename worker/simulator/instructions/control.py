"""Branches, calls, the stack and block barriers."""

from worker.ptx.demangle import demangle
from worker.ptx.syntax import DEVICE_RUNTIME, Literal, Name, Operand, OperandList
from worker.simulator.instructions.device_runtime import runtime_call
from worker.simulator.instructions.pure import move
from worker.simulator.instructions.table import decodes
from worker.simulator.instructions.warp import warp_barrier
from worker.simulator.program.addresses import address_of
from worker.simulator.program.operands import Operation
from worker.simulator.program.program import Unsupported
from worker.simulator.program.steps import (
    AccessKind,
    Barrier,
    Branch,
    Call,
    Decoded,
    Leave,
    Op,
    OpKind,
    Passed,
    Step,
    ValueUse,
)
from worker.simulator.program.types import PRED, U32, U64

_BIT_CASTS = ("__int_as_float", "__uint_as_float", "__longlong_as_double")
"""Under -G these are calls, but their argument is used only if their result is."""
_FROM_THE_DRIVER = {
    "vprintf": OpKind.PRINT,
    "__assertfail": OpKind.ASSERT,
    "malloc": OpKind.MALLOC,
    "free": OpKind.FREE,
}
_SKIP_AHEAD = "__warpgrade_skip_ahead"
"""From `cudart/include/curand_kernel.h`."""
_VOTES = ("popc", "and", "or")


def _text(op: Operation, operand: Operand) -> str:
    if not isinstance(operand, Name):
        raise op.unsupported()
    return operand.text


def _label(op: Operation, name: str) -> int:
    position = op.instruction.scope.label(name)
    if position is None:
        raise op.unsupported()
    return position


def _registers(*passed: Passed) -> tuple[int, ...]:
    return tuple(one.register for one in passed if one.register is not None)


@decodes("bra")
def _bra(op: Operation) -> Branch:
    op.take("uni")
    return Branch.always(op.instruction, (_label(op, _text(op, op.operands[0])),))


@decodes("brx")
def _brx(op: Operation) -> Branch:
    op.need("idx")
    op.take("uni")
    labels = tuple(_label(op, name) for name in op.instruction.scope.table(_text(op, op.operands[1])))
    end = Op(OpKind.BRANCH, (), (op.source(op.operands[0], U32),), (True,))
    return Branch(**op.ending(end), labels=labels, effect=ValueUse.USED | ValueUse.BRANCH)


@decodes("ret", "exit")
def _leave(op: Operation) -> Leave:
    op.take("uni")
    returns = op.opcode == "ret"
    results = _registers(*map(op.activation.passed, op.activation.function.results if returns else ()))
    end = Op(OpKind.RETURN if returns else OpKind.EXIT, (), results, moves=tuple(range(len(results))))
    return Leave(**op.ending(end), effect=ValueUse.RETURNED)


@decodes("trap", "brkpt")
def _trap(op: Operation) -> Step:
    return op.step(Op(OpKind.TRAP))


@decodes("call")
def _call(op: Operation) -> Decoded:
    op.take("uni")

    def passed(operand: Operand) -> Passed:
        variable = op.variable(operand)
        if variable is None:
            raise op.unsupported()
        return op.activation.passed(variable)

    at = int(isinstance(op.operands[0], OperandList))
    results = tuple(map(passed, op.items(0))) if at else ()
    arguments = tuple(map(passed, op.items(at + 1))) if len(op.operands) > at + 1 else ()
    name, reads, writes = _text(op, op.operands[at]), _registers(*arguments), _registers(*results)
    moves = tuple(range(len(reads)))
    if op.variable(op.operands[at]):
        callee, reads = 0, (*reads, op.source(op.operands[at], U64))
    elif name not in op.program.module.functions:
        raise op.unsupported()
    elif name.endswith(_SKIP_AHEAD) and len(reads) == len(arguments) == 7 and len(results) == 1 and results[0].slot:
        return _skip_ahead(op, reads, results[0].slot)
    elif op.program.module.functions[name].body is not None:
        callee = 1 + op.program.function_numbers[name]
    elif name in _FROM_THE_DRIVER:
        return op.step(Op(_FROM_THE_DRIVER[name], writes, reads), effect=ValueUse.USED)
    elif name.startswith(DEVICE_RUNTIME):
        return runtime_call(op, name, arguments, writes)
    else:
        raise Unsupported(f"the function `{demangle(name)}`")
    numbers = (callee, len(arguments), *(each.slot or 0 for each in (*arguments, *results)))
    end = Op(OpKind.CALL, writes, reads, numbers, "", moves)
    return Call(**op.ending(end), effect=ValueUse.NONE if name in _BIT_CASTS else ValueUse.USED)


def _skip_ahead(op: Operation, arguments: tuple[int, ...], result: int) -> Step:
    """The result is a struct of the five new words, and one that means nothing."""
    words = tuple(op.temporary(U32) for _ in range(5))
    op.ops.append(Op(OpKind.SKIP_AHEAD, words, arguments))
    for n, word in enumerate((*words, op.constant(0))):
        access = (AccessKind(reads=False, writes=True).flags, 0, 4 * n, 4, 1, False)
        op.ops.append(Op(OpKind.STORE, (), (op.constant(address_of(result), U64), word), access, "", (1,)))
    return op.step(effect=ValueUse.USED)


@decodes("alloca", types=["u64"])
def _alloca(op: Operation) -> Step:
    return op.step(Op(OpKind.ALLOCA, (op.target(op.operands[0], U64),), (op.source(op.operands[1], U64),)))


@decodes("stacksave", "stackrestore", types=["u64"])
def _stack(op: Operation) -> Step:
    if op.opcode == "stacksave":
        move(op, op.target(op.operands[0], U64), op.constant(0, U64), U64)
    return op.step()


@decodes("bar", "barrier")
def _barrier(op: Operation) -> Decoded:
    if op.take("warp"):
        return warp_barrier(op)
    op.take("cta")
    op.take("aligned")
    kind = op.need("sync", "arrive", "red")
    votes = kind == "red"
    # Under -G, the library's calls pass barrier 0 in a register.
    is_whole = len(op.operands) == 1 and (op.operands[0] == Literal(0) or isinstance(op.operands[0], Name))
    if not votes and not is_whole:
        reads = tuple(op.source(operand, U32) for operand in (*op.operands, Literal(0))[:2])
        return Barrier(**op.ending(Op(OpKind.NAMED_BARRIER, (), reads, (kind == "sync",))), effect=ValueUse.USED)
    if votes and len(op.operands) != 3:
        raise Unsupported(f"a vote among part of a block (`{op.instruction.name}` with a thread count)")
    if not votes:
        return Barrier(**op.ending(Op(OpKind.BARRIER, numbers=(0,))))
    target, vote = op.target(op.operands[0], op.type), op.source(op.operands[2], PRED)
    return Barrier(**op.ending(Op(OpKind.BARRIER, (target,), (vote,), (1 + _VOTES.index(op.need(*_VOTES)),))))
