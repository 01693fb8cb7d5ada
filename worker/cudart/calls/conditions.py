"""Conditional nodes. A handle is the address of a word on the device, which `cudaGraphSetConditional` stores to."""

import struct
from collections.abc import Iterator

from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Halt, Rejected, known_flags
from worker.cudart.graphs import Condition, Graph, Work
from worker.cudart.streams import Stream
from worker.engine import Buffer, Footprint

_NODE = struct.Struct("<QiI")
_IF, _WHILE, _SWITCH = range(3)
_MOST_BODIES = {_IF: 2, _WHILE: 1, _SWITCH: 1024}
_ASSIGN_DEFAULT = 1
_WORD = 4
_MOST_TURNS = 1_000_000


@answers("cudaGraphConditionalHandleCreate")
def _create(context: Context, where: int, handle: int, default: Int, flags: Int) -> None:
    known_flags(flags, _ASSIGN_DEFAULT)
    graph, location = context.handles.find(handle, Graph), context.journal.location
    context.need(where)
    name = context.program.allocated_on(location)
    address = context.engine.allocate(Buffer.untyped(name, _WORD, location), bytes(_WORD))
    block = context.blocks.add(MemoryBlock(address, _WORD, MemoryKind.SYMBOL, name, location))
    graph.conditions.append(Condition(block, default % (1 << 32) if flags else None))
    context.conditions.add(block)
    context.give(where, "Q", address)


def set_defaults(context: Context, graph: Graph) -> None:
    """As a launch begins."""
    for block, default in (each for body in graph.nested() for each in body.conditions):
        if default is not None and not block.is_freed:
            context.engine.write(block.address, default.to_bytes(_WORD, "little"))


def conditional_work(context: Context, parameters: int) -> Work:
    address, kind, count = context.read(parameters, _NODE)
    block = context.blocks.find(address)
    if not block or block not in context.conditions or block.address != address:
        raise Rejected("api-error.handle", what="conditional handle")
    if not 1 <= count <= _MOST_BODIES.get(kind, 0):
        raise Rejected("api-error.bodies", count=count)
    bodies = tuple(Graph() for _ in range(count))
    handles = struct.pack(f"<{count}Q", *map(context.handles.of, bodies))
    context.give(parameters + _NODE.size, "Q", context.loans.lend(bodies[0], handles))

    def value(stream: Stream) -> int:
        if block.is_freed:
            raise Rejected("api-error.handle", what="conditional handle")
        read = Footprint(kind="read", address=address, size=_WORD)
        context.touched("the conditional node", context.streams.enqueue(stream), [read])
        return int.from_bytes(context.fetch(block, address, _WORD), "little")

    def turns(stream: Stream) -> Iterator[int]:
        if kind != _WHILE:
            chosen = value(stream) if kind == _SWITCH else int(not value(stream))
            yield from [chosen] * (chosen < count)
            return
        for _ in range(_MOST_TURNS):
            if not value(stream):
                return
            yield 0
        raise Halt.because("unsupported.graph-loop", most=_MOST_TURNS)

    context.detail = ("if", "while", "switch")[kind]
    return context.work("conditional")._replace(bodies=bodies, turns=turns)
