"""Asynchronous copies from global to shared memory."""

from worker.ptx.syntax import Literal
from worker.simulator.instructions.addressing import addressing
from worker.simulator.instructions.table import decodes
from worker.simulator.program.operands import Operation
from worker.simulator.program.steps import Op, OpKind, Step, ValueUse
from worker.simulator.program.types import PRED, U32


def _literal(op: Operation, position: int) -> int:
    operand = op.operands[position]
    if not isinstance(operand, Literal) or not 0 <= operand.value < 1 << 32:
        raise op.unsupported()
    return int(operand.value)


@decodes("cp")
def _cp(op: Operation) -> Step:
    op.need("async")
    if op.take("ca", "cg"):
        return _start(op)
    if op.take("commit_group"):
        return op.step(Op(OpKind.COPY_COMMIT))
    if op.take("mbarrier"):  # The barrier's phase cannot end before these land, and this thread has yet to arrive.
        op.need("arrive")
        op.take("shared", "shared::cta")
    commits = _literal(op, 0) + 1 if op.take("wait_group") else 0
    op.take("wait_all")
    return op.step(Op(OpKind.COPY_WAIT, numbers=(commits,)))


def _start(op: Operation) -> Step:
    size = _literal(op, 2)
    given, has_policy = op.constant(size), "L2::cache_hint" in op.modifiers
    for operand in op.operands[3 : len(op.operands) - has_policy]:
        variable = op.variable(operand)
        if variable and variable.bits == 1:  # It says whether to ignore the source.
            given = op.compute("selp.u32", op.temporary(U32), op.constant(0), given, op.source(operand, PRED))
        else:
            given = op.source(operand, U32)
    destination = addressing(op, op.operands[0], U32, size // 4, reads=False, writes=True)
    source = addressing(op, op.operands[1], U32, size // 4, reads=True, writes=False)
    sources, numbers = (destination.register, source.register, given), (*destination.numbers, *source.numbers)
    return op.step(Op(OpKind.COPY_START, (), sources, numbers), effect=ValueUse.USED)
