"""Shuffles, votes, matches and reductions across a warp."""

import zlib
from collections.abc import Sequence

from worker.simulator.instructions.table import decodes
from worker.simulator.program.operands import Operation
from worker.simulator.program.steps import WARP_MODES, Op, OpKind, Step, ValueUse, WarpOperation
from worker.simulator.program.types import PRED, U32, Dtype


def _meeting(
    op: Operation, mode: str, results: Sequence[Dtype], operands: Sequence[Dtype], update: str = ""
) -> WarpOperation:
    op.need("sync")
    name = op.instruction.name
    targets = tuple(op.target(*pair) for pair in zip(op.items(0), results, strict=False))
    sources = [op.source(*pair) for pair in zip(op.operands[:-1][1:], operands, strict=True)]
    numbers = (WARP_MODES.index(mode), zlib.crc32(name.encode()))
    end = Op(OpKind.WARP, targets, (op.source(op.operands[-1], U32), *sources), numbers, update)
    return WarpOperation(**op.ending(end), name=name, effect=ValueUse.NONE if targets else ValueUse.USED)


def warp_barrier(op: Operation) -> WarpOperation:
    return _meeting(op, "bar", [], [])


@decodes("shfl")
def _shuffle(op: Operation) -> WarpOperation:
    return _meeting(op, f"shfl.{op.need('up', 'down', 'bfly', 'idx')}", [U32, PRED], [U32, U32, U32])


@decodes("vote")
def _vote(op: Operation) -> WarpOperation:
    return _meeting(op, f"vote.{op.need('all', 'any', 'uni', 'ballot')}", [op.type], [PRED])


@decodes("match")
def _match(op: Operation) -> WarpOperation:
    return _meeting(op, f"match.{op.need('any', 'all')}", [U32, PRED], [op.type])


@decodes("redux", types=["u32", "s32", "b32"])
def _redux(op: Operation) -> WarpOperation:
    update = f"{op.need('add', 'min', 'max', 'and', 'or', 'xor')}.{op.type_names[-1]}"
    return _meeting(op, "redux", [op.type], [op.type], update)


@decodes("activemask")
def _activemask(op: Operation) -> Step:
    return op.step(Op(OpKind.ACTIVE_MASK, (op.target(op.operands[0], U32),)))
