"""Graphs: captured from streams or built by hand, and launched as a whole."""

import struct
from collections.abc import Callable
from functools import partial

from worker.cudart.calls import array_copies, copies, kernels, memsets
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Halt, Rejected
from worker.cudart.graphs import Capture, Captured, Executable, Graph, Node, Work
from worker.cudart.streams import Clock, Stream

_KERNEL_NODE = struct.Struct("<Q3I3II4xQ")
_MEMSET_NODE = struct.Struct("<QQIIQQ")
_HOST_NODE = struct.Struct("<QQ")
_MAX_NODES = 100_000
_UPDATED, _TOPOLOGY_CHANGED = 0, 2


@answers("cudaStreamBeginCapture")
def _begin_capture(context: Context, handle: int) -> None:
    stream = context.stream(handle)
    if stream is context.streams.legacy:
        raise Rejected("api-error.captures-legacy", error=Error.STREAM_CAPTURE_UNSUPPORTED)
    context.refuse_in_capture(stream, Error.ILLEGAL_STATE)
    context.graphs.captured[stream] = Captured(Capture(stream))


@answers("cudaStreamEndCapture")
def _end_capture(context: Context, handle: int, where: int) -> None:
    stream, captured = context.stream(handle), context.graphs.captured
    if stream not in captured or captured[stream].capture.origin is not stream:
        raise Rejected(
            "api-error.no-capture", error=Error.STREAM_CAPTURE_UNMATCHED if stream in captured else Error.ILLEGAL_STATE
        )
    capture, last = captured[stream]
    joined = {*last, *(other for node in capture.graph.nodes for other in node.dependencies)}
    context.graphs.captured = {each: place for each, place in captured.items() if place.capture is not capture}
    if loose := next((node for node in capture.graph.nodes if node not in joined), None):
        context.give(where, "Q", 0)
        location = next(iter(loose.work.locations), None)
        raise Rejected("api-error.unjoined", location, error=Error.STREAM_CAPTURE_UNJOINED, work_line=location)
    context.give(where, "Q", context.graphs.of(capture.graph))


@answers("cudaStreamIsCapturing")
def _is_capturing(context: Context, handle: int, where: int) -> None:
    context.give(where, "i", context.stream(handle) in context.graphs.captured)


@answers("cudaGraphCreate")
def _create(context: Context, where: int) -> None:
    context.give(where, "Q", context.graphs.of(Graph()))


@answers("cudaGraphClone")
def _clone(context: Context, where: int, graph: int) -> None:
    nodes = context.graphs.find(graph, Graph).copy().nodes.values()
    context.give(where, "Q", context.graphs.of(Graph({node: node for node in nodes})))


@answers("cudaGraphDestroy")
def _destroy(context: Context, graph: int) -> None:
    context.graphs.destroy(graph, Graph)


@answers("cudaGraphExecDestroy")
def _destroy_executable(context: Context, executable: int) -> None:
    context.graphs.destroy(executable, Executable)


@answers("cudaGraphGetNodes")
def _nodes(context: Context, graph: int, nodes_at: int, count_at: int) -> None:
    handles = [context.graphs.of(node) for node in context.graphs.find(graph, Graph).nodes]
    context.need(count_at)
    if nodes_at:
        room = min(int.from_bytes(context.process.read(count_at, 8), "little"), _MAX_NODES)
        handles = handles[:room]
        context.give(nodes_at, f"{room}Q", *handles, *[0] * (room - len(handles)))
    context.give(count_at, "Q", len(handles))


def _kernel_work(context: Context, parameters: int) -> Work:
    launcher, *extents, shared, arguments = context.read(parameters, _KERNEL_NODE)
    x, y, z, *block = extents
    return kernels.launch_work(context, launcher, (x, y, z), (block[0], block[1], block[2]), shared, arguments)


def _memset_work(context: Context, parameters: int) -> Work:
    address, pitch, value, size, width, rows = context.read(parameters, _MEMSET_NODE)
    if size not in (1, 2, 4):
        raise Rejected("api-error.element-size", size=size)
    return memsets.memset_work(context, address, value.to_bytes(4, "little")[:size], size * width, rows, pitch)


def _host_work(context: Context, parameters: int) -> Work:
    return context.host_function(*context.read(parameters, _HOST_NODE))


def _child_work(context: Context, graph: int) -> Work:
    return context.work("graph", partial(_launch_nodes, context, Executable(context.graphs.find(graph, Graph).copy())))


def _empty_work(context: Context, _: int) -> Work:
    return context.work("empty", lambda stream: None)


def _add(context: Context, where: int, handle: int, after: int, count: int, work: Work) -> None:
    graph = context.graphs.find(handle, Graph)
    context.need(where)
    context.give(where, "Q", context.graphs.of(graph.add(work, _listed(context, graph, after, count))))


def _listed(context: Context, graph: Graph, at: int, count: int) -> list[Node]:
    if count > _MAX_NODES:
        raise Halt.because("unsupported.call", call=context.journal.name)
    return [_node(context, graph, each) for each in context.read(at, struct.Struct(f"<{count}Q"))] if count else []


def _node(context: Context, graph: Graph, handle: int) -> Node:
    if (node := context.graphs.find(handle, Node)) not in graph.nodes:
        raise Rejected("api-error.foreign-node")
    return graph.nodes[node]


def _answer_for(kind: str, work_of: Callable[[Context, int], Work]) -> None:
    @answers(f"cudaGraphAdd{kind}Node")
    def add(context: Context, where: int, graph: int, after: int, count: int, parameters: int) -> None:
        _add(context, where, graph, after, count, work_of(context, parameters))

    @answers(f"cudaGraph{kind}NodeSetParams")
    def change(context: Context, node: int, parameters: int) -> None:
        context.graphs.find(node, Node).work = work_of(context, parameters)

    @answers(f"cudaGraphExec{kind}NodeSetParams")
    def change_executable(context: Context, executable: int, node: int, parameters: int) -> None:
        _node(context, context.graphs.find(executable, Executable).graph, node).work = work_of(context, parameters)


_answer_for("Kernel", _kernel_work)
_answer_for("Memcpy", array_copies.copy_3d_work)
_answer_for("Memset", _memset_work)
_answer_for("Host", _host_work)
_answer_for("ChildGraph", _child_work)
_answer_for("Empty", _empty_work)


@answers("cudaGraphAddMemcpyNode1D")
def _add_copy(
    context: Context, where: int, graph: int, after: int, count: int, target: int, source: int, size: int, kind: Int
) -> None:
    _add(context, where, graph, after, count, copies.copy_work(context, target, source, size, kind))


@answers("cudaGraphAddDependencies")
def _add_edges(context: Context, handle: int, from_at: int, to_at: int, _edge_data: int, count: int) -> None:
    graph = context.graphs.find(handle, Graph)
    for first, second in zip(*(_listed(context, graph, at, count) for at in (from_at, to_at)), strict=True):
        second.dependencies.append(first)


@answers("cudaGraphInstantiate", "cudaGraphInstantiateWithFlags")
def _instantiate(context: Context, where: int, handle: int) -> None:
    graph = context.graphs.find(handle, Graph)
    graph.in_order()
    context.usage.graph_instantiations += 1
    context.give(where, "Q", context.graphs.of(Executable(graph.copy())))


@answers("cudaGraphExecUpdate")
def _update(context: Context, handle: int, newer: int, result_at: int) -> int:
    """A refusal is no mistake: programs ask, and instantiate afresh if they must."""
    graph, wanted = context.graphs.find(handle, Executable).graph, context.graphs.find(newer, Graph)
    fits = graph.outline() == wanted.outline()
    if result_at:
        context.give(result_at, "i4xQQ", _UPDATED if fits else _TOPOLOGY_CHANGED, 0, 0)
    for node, other in zip(graph.nodes.values(), wanted.nodes, strict=True) if fits else ():
        node.work = other.work
    return 0 if fits else Error.GRAPH_EXEC_UPDATE_FAILURE


@answers("cudaGraphUpload")
def _upload(context: Context, executable: int, stream: int) -> None:
    context.graphs.find(executable, Executable)
    context.stream(stream)


@answers("cudaGraphLaunch")
def _launch(context: Context, handle: int, stream: int) -> None:
    executable = context.graphs.find(handle, Executable)
    context.submit(stream, context.work("graph", partial(_launch_nodes, context, executable)))
    context.detail = f"{len(executable.graph.nodes):,} nodes"


def _launch_nodes(context: Context, executable: Executable, stream: Stream) -> None:
    """Each chain of nodes runs as a stream of its own, which the one that it was launched in then waits for."""
    streams, journal, caller = context.streams, context.journal, context.journal.locations
    start = streams.joined(streams.end_of(stream), executable.finished)
    after: dict[Node, Clock] = {}
    chains: dict[Node, Stream] = {}
    for node in executable.graph.in_order():
        chain = (
            next((chains.pop(each) for each in node.dependencies if each in chains), None) or executable.chains[node]
        )
        chain.clock = streams.joined(start, *(after[each] for each in node.dependencies))
        journal.begin(journal.name, node.work.locations)
        context.check_calls()
        node.work.perform(chain)
        after[node], chains[node] = chain.clock, chain
    journal.locations = caller
    executable.finished = streams.joined(*(after[node] for node in chains))
    streams.follow(stream, executable.finished)
