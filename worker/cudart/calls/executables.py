"""Instantiating, updating, launching and destroying graphs."""

import struct
from collections.abc import Iterator
from itertools import count

from worker.cudart.calls import conditions, graph_memory
from worker.cudart.calls.table import answers
from worker.cudart.context import Context
from worker.cudart.errors import Declined, Error, Halt, known_flags
from worker.cudart.graphs import Executable, Graph, Node
from worker.cudart.streams import Stream
from worker.cudart.waits import Clock

_UPDATED, _TOPOLOGY_CHANGED, _TYPE_CHANGED = 0, 2, 3
_FREES_FIRST, _UPLOADS, _FROM_DEVICE, _FLAGS = 1, 2, 4, 15
_PARAMETERS = struct.Struct("<QQ")


@answers("cudaGraphInstantiate", "cudaGraphInstantiateWithFlags")
def _instantiate(context: Context, where: int, handle: int, flags: int) -> None:
    graph = context.handles.find(handle, Graph)
    context.need(where)
    known_flags(flags, _FLAGS & ~_UPLOADS)
    if flags & _FROM_DEVICE:
        raise Halt.because("unsupported.call", call="cudaGraphInstantiateFlagDeviceLaunch")
    executable = graph.executable()
    executable.flags = flags
    graph_memory.hold(context, graph)
    graph_memory.hold(context, executable)
    context.usage.graph_instantiations += 1
    context.give(where, "Q", context.handles.of(executable))


@answers("cudaGraphInstantiateWithParams")
def _instantiate_with(context: Context, where: int, handle: int, parameters: int) -> None:
    flags, _ = context.read(parameters, _PARAMETERS)
    _instantiate(context, where, handle, flags & ~_UPLOADS)
    context.give(parameters + _PARAMETERS.size, "Qi", 0, 0)


@answers("cudaGraphExecGetFlags")
def _flags(context: Context, executable: int, where: int) -> None:
    context.give(where, "Q", context.handles.find(executable, Executable).flags)


@answers("cudaGraphDestroy")
def _destroy(context: Context, graph: int) -> None:
    graph_memory.let_go(context, context.handles.destroy(graph, Graph))


@answers("cudaGraphExecDestroy")
def _destroy_executable(context: Context, executable: int) -> None:
    graph_memory.let_go(context, context.handles.destroy(executable, Executable))


@answers("cudaGraphExecUpdate")
def _update(context: Context, handle: int, newer: int, result_at: int) -> None:
    """A refusal is no mistake: programs ask, and instantiate afresh if they must."""
    executable, wanted = context.handles.find(handle, Executable), context.handles.find(newer, Graph)
    own, others = list(executable.graph.nested()), list(wanted.nested())
    pairs = [
        pair
        for graphs in zip(own, others, strict=False)
        for pair in zip(*(g.nodes.values() for g in graphs), strict=False)
    ]
    result = _UPDATED if all(node.work.kind == other.work.kind for node, other in pairs) else _TYPE_CHANGED
    if [graph.shape() for graph in own] != [graph.shape() for graph in others]:
        result = _TOPOLOGY_CHANGED
    context.give(result_at, "i4xQQ", result, 0, 0)
    if result != _UPDATED:
        raise Declined(Error.GRAPH_EXEC_UPDATE_FAILURE)
    graph_memory.hold(context, wanted)
    graph_memory.let_go(context, executable)
    for node, other in pairs:
        node.work = other.work._replace(bodies=node.work.bodies)
    for graph, other_graph in zip(own, others, strict=True):
        graph.conditions = list(other_graph.conditions)
    graph_memory.hold(context, executable)


@answers("cudaGraphUpload")
def _upload(context: Context, executable: int, stream: int) -> None:
    context.handles.find(executable, Executable)
    context.stream(stream)


@answers("cudaGraphLaunch")
def _launch(context: Context, handle: int, stream_handle: int) -> None:
    executable, stream = context.handles.find(handle, Executable), context.stream(stream_handle)
    context.captures.refuse_wait(stream)
    context.journal.entry.stream = stream.name
    context.journal.step(f"{len(executable.graph.nodes):,} nodes")
    context.backlog.submit(stream, context.work("graph"), _launch_steps(context, executable, stream))


def _launch_steps(context: Context, executable: Executable, stream: Stream) -> Iterator[None]:
    if context.graph_memory:
        graph_memory.prepare_launch(context, executable.graph, frees_first=bool(executable.flags & _FREES_FIRST))
    if context.conditions:
        conditions.set_defaults(context, executable.graph)
    context.streams.follow(stream, executable.finished)
    yield from _run(context, executable.graph, stream)
    executable.finished = stream.clock


def _run(context: Context, graph: Graph, stream: Stream) -> Iterator[None]:
    """Each chain of nodes runs as a stream of its own, which the one that it was launched in then waits for."""
    streams, journal, start, branches = context.streams, context.journal, stream.clock, count()
    caller = journal.entry, journal.locations
    after: dict[Node, tuple[Clock, int]] = {}
    chains: dict[Node, Stream] = {}
    for node in graph.order:
        work, before = node.work, [after[each] for each in node.dependencies]
        chain = next((chains.pop(each) for each in node.dependencies if each in chains), None)
        chain = chain or streams.branch(stream, next(branches))
        chain.clock = streams.joined(start, *(clock for clock, _ in before))
        journal.begin(f"{work.kind} node", work.locations)
        entry = journal.entry
        entry.stream, entry.waits_for = chain.name, tuple(number for _, number in before) or (caller[0].number,)
        context.check_calls()
        if node.is_enabled:
            journal.step(work.detail)
            work.perform(chain)
            yield
            for body in work.turns(chain):
                journal.calls += 1
                context.check_calls()
                yield from _run(context, work.bodies[body], chain)
        after[node], chains[node] = (chain.clock, entry.number), chain
    journal.entry, journal.locations = caller
    streams.follow(stream, streams.joined(*(after[node][0] for node in chains)))
