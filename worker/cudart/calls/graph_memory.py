"""Memory that a graph allocates and frees. It has one address, from the node's creation on."""

import struct

from worker.cudart.blocks import MemoryKind
from worker.cudart.calls.devices import check_device
from worker.cudart.calls.memory import allocate, discard, release, to_free, touch_whole
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Rejected
from worker.cudart.graphs import Executable, Graph, Work
from worker.cudart.streams import Stream
from worker.engine import Buffer

_NODE = struct.Struct("<iiii72xQQQ")
"""`cudaMemAllocNodeParams`, up to the pointer that it is given."""
PINNED, ON_DEVICE = 1, 1
_COUNTS = ("used", "used_high", "reserved", "reserved_high")
"""By `cudaGraphMemAttributeType`."""
_SIZE = struct.Struct("<Q")


def allocation_node_work(context: Context, parameters: int) -> Work:
    kind, _, place, device, _, _, size = context.read(parameters, _NODE)
    if (kind, place) != (PINNED, ON_DEVICE) or device or not size:
        raise Rejected("api-error.pool-properties")
    return allocation_work(context, parameters + _NODE.size, size)


def allocation_work(context: Context, where: int, size: int) -> Work:
    block = allocate(context, where, size, MemoryKind.DEVICE)
    assert block
    block.pool, block.is_dormant, is_used = context.pools.of_graphs, True, False
    context.graph_memory[block] = set()
    context.give(where, "Q", block.address)

    def perform(stream: Stream) -> None:
        nonlocal is_used
        if block.is_freed:
            raise Rejected("api-error.handle", what="graph")
        if is_used:  # What the last launch left there is gone.
            unwritten = context.engine.allocate(Buffer.untyped(block.name, size, block.location), None)
            context.engine.copy(block.address, unwritten, size)
            context.engine.free(unwritten)
        context.pools.of_graphs.take(size * block.is_dormant)
        block.is_dormant, is_used = False, True
        touch_whole(context, "the allocation", stream, block)

    parameters = _NODE.pack(PINNED, 0, ON_DEVICE, 0, 0, 0, size) + _SIZE.pack(block.address)
    return context.work("allocation", perform)._replace(memory=block, parameters=parameters)


def free_work(context: Context, address: int) -> Work:
    block = context.blocks.find(address)
    if not block or block not in context.graph_memory or block.address != address:
        raise Rejected("api-error.not-graph-memory")
    context.detail = str(block.variable)

    def perform(stream: Stream) -> None:
        touch_whole(context, "the free", stream, to_free(context, address, MemoryKind.DEVICE))
        release(context, block)

    return context.work("free", perform)._replace(memory=block, parameters=_SIZE.pack(address))


def prepare_launch(context: Context, graph: Graph, *, frees_first: bool) -> None:
    for block in (work.memory for work in graph.works() if work.kind == "allocation"):
        if block and not block.is_dormant and not frees_first:
            raise Rejected("api-error.graph-memory-in-use", block.location, block=block.variable)


def hold(context: Context, holder: Graph | Executable) -> None:
    """An executable graph keeps its memory's addresses after the graph that it was made from has gone."""
    for work in (holder if isinstance(holder, Graph) else holder.graph).works() if context.graph_memory else ():
        if work.memory in context.graph_memory and work.memory:
            context.graph_memory[work.memory].add(holder)


def let_go(context: Context, holder: Graph | Executable) -> None:
    for work in (holder if isinstance(holder, Graph) else holder.graph).works() if context.graph_memory else ():
        if (block := work.memory) and block in context.graph_memory:
            context.graph_memory[block].discard(holder)
            if block.is_dormant and not context.graph_memory[block]:
                discard(context, block)


@answers("cudaDeviceGetGraphMemAttribute")
def _attribute(context: Context, device: Int, attribute: Int, where: int) -> None:
    check_device(device)
    if not 0 <= attribute < len(_COUNTS):
        raise Rejected("api-error.choice", number=attribute, what="cudaGraphMemAttributeType")
    context.give(where, "Q", getattr(context.pools.of_graphs, _COUNTS[attribute]))


@answers("cudaDeviceSetGraphMemAttribute")
def _reset_count(context: Context, device: Int, attribute: Int, at: int) -> None:
    check_device(device)
    if attribute not in (1, 3) or context.read(at, _SIZE)[0]:
        raise Rejected("api-error.read-only-attribute")
    setattr(context.pools.of_graphs, _COUNTS[attribute], 0)


@answers("cudaDeviceGraphMemTrim")
def _trim(context: Context, device: Int) -> None:
    check_device(device)
    context.pools.of_graphs.trim(0)
