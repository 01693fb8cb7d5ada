"""A graph's nodes and edges."""

import json
import struct
from collections.abc import Sequence

from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.errors import Error, Halt, Rejected, known_flags
from worker.cudart.graphs import MAX_NODES, Graph, Node, Work

_COUNT = struct.Struct("<Q")


def listed_nodes(context: Context, graph: Graph, at: int, count: int) -> list[Node]:
    if count > MAX_NODES:
        raise Halt.because("unsupported.graph-too-big", most=MAX_NODES)
    nodes = (
        [context.handles.find(each, Node) for each in context.read(at, struct.Struct(f"<{count}Q"))] if count else []
    )
    if any(node not in graph.nodes for node in nodes):
        raise Rejected("api-error.foreign-node")
    return nodes


def dependencies_for(context: Context, where: int, handle: int, after: int, count: int) -> tuple[Graph, list[Node]]:
    """Of a node that is about to be added."""
    graph = context.handles.find(handle, Graph)
    context.need(where)
    nodes = listed_nodes(context, graph, after, count)
    if len(set(nodes)) < len(nodes):
        raise Rejected("api-error.edge-twice")
    return graph, nodes


def add_node(context: Context, where: int, place: tuple[Graph, list[Node]], work: Work) -> None:
    context.give(where, "Q", context.handles.of(place[0].add(work, place[1])))


def cloned(graph: Graph) -> Graph:
    if any(work.memory or work.kind == "conditional" for work in graph.works()):
        raise Rejected("api-error.graph-cannot-be-copied", error=Error.NOT_SUPPORTED)
    return graph.clone()


@answers("cudaGraphCreate")
def _create(context: Context, where: int, flags: Int) -> None:
    known_flags(flags, 0)
    context.give(where, "Q", context.handles.of(Graph()))


@answers("cudaGraphClone")
def _clone(context: Context, where: int, graph: int) -> None:
    context.give(where, "Q", context.handles.of(cloned(context.handles.find(graph, Graph))))


@answers("cudaGraphNodeFindInClone")
def _find_in_clone(context: Context, where: int, node: int, handle: int) -> None:
    clone = context.handles.find(handle, Graph)
    if (found := clone.originals.get(context.handles.find(node, Node))) is None or found not in clone.nodes:
        raise Rejected("api-error.foreign-node")
    context.give(where, "Q", context.handles.of(found))


@answers("cudaGraphDestroyNode")
def _destroy_node(context: Context, handle: int) -> None:
    if context.handles.find(handle, Node).work.memory:
        raise Rejected("api-error.graph-cannot-be-copied", error=Error.NOT_SUPPORTED)
    node = context.handles.destroy(handle, Node)
    del node.graph.nodes[node]
    for other in node.graph.nodes:
        other.dependencies = [each for each in other.dependencies if each is not node]
    for each, place in context.captures.places.items():
        context.captures.places[each] = place._replace(nodes=tuple(other for other in place.nodes if other is not node))


@answers("cudaGraphAddDependencies")
def _add_edges(context: Context, handle: int, from_at: int, to_at: int, _edge_data: int, count: int) -> None:
    for first, second in _edges(context, handle, from_at, to_at, count):
        if first is second:
            raise Rejected("api-error.graph-cycle")
        if first in second.dependencies:
            raise Rejected("api-error.edge-twice")
        second.dependencies.append(first)


@answers("cudaGraphRemoveDependencies")
def _remove_edges(context: Context, handle: int, from_at: int, to_at: int, _edge_data: int, count: int) -> None:
    for first, second in _edges(context, handle, from_at, to_at, count):
        if first not in second.dependencies:
            raise Rejected("api-error.no-such-edge")
        second.dependencies.remove(first)


def _edges(context: Context, handle: int, from_at: int, to_at: int, count: int) -> list[tuple[Node, Node]]:
    graph = context.handles.find(handle, Graph)
    return list(zip(*(listed_nodes(context, graph, at, count) for at in (from_at, to_at)), strict=True))


@answers("__warpgrade_describe_graph")
def _describe(context: Context, where: int, handle: int) -> None:
    """In Graphviz's language, for `cudaGraphDebugDotPrint`."""
    context.journal.name = "cudaGraphDebugDotPrint"
    graph = context.handles.find(handle, Graph)
    numbers = {node: number for number, node in enumerate(graph.nodes)}
    labels = (f"{node.work.kind}\n{node.work.detail.replace('`', '')}".strip() for node in numbers)
    lines = [f"  {number} [label={json.dumps(label)}];" for number, label in enumerate(labels)]
    lines += [f"  {numbers[first]} -> {numbers[second]};" for first, second in graph.edges()]
    context.give(where, "Q", context.loans.lend(graph, "\n".join(["digraph dot {", *lines, "}\n\0"]).encode()))


@answers("cudaGraphGetNodes")
def _nodes(context: Context, graph: int, nodes_at: int, count_at: int) -> None:
    _give_nodes(context, list(context.handles.find(graph, Graph).nodes), nodes_at, count_at)


@answers("cudaGraphGetRootNodes")
def _roots(context: Context, graph: int, nodes_at: int, count_at: int) -> None:
    roots = [node for node in context.handles.find(graph, Graph).nodes if not node.dependencies]
    _give_nodes(context, roots, nodes_at, count_at)


@answers("cudaGraphGetEdges")
def _all_edges(context: Context, graph: int, from_at: int, to_at: int, data_at: int, count_at: int) -> None:
    edges = context.handles.find(graph, Graph).edges()
    for side, at in enumerate((from_at, to_at)):
        _give_nodes(context, [edge[side] for edge in edges], at, count_at, data_at)


@answers("cudaGraphNodeGetDependencies")
def _dependencies(context: Context, node: int, nodes_at: int, data_at: int, count_at: int) -> None:
    _give_nodes(context, context.handles.find(node, Node).dependencies, nodes_at, count_at, data_at)


@answers("cudaGraphNodeGetDependentNodes")
def _dependents(context: Context, handle: int, nodes_at: int, data_at: int, count_at: int) -> None:
    node = context.handles.find(handle, Node)
    _give_nodes(context, [each for each in node.graph.nodes if node in each.dependencies], nodes_at, count_at, data_at)


def _give_nodes(context: Context, nodes: Sequence[Node], nodes_at: int, count_at: int, data_at: int = 0) -> None:
    """Only their count, unless there is an array for them. `data_at` is that for their edges, which are all plain."""
    if nodes_at:
        room = min(context.read(count_at, _COUNT)[0], MAX_NODES)
        nodes = nodes[:room]
        context.give(nodes_at, f"{room}Q", *map(context.handles.of, nodes), *[0] * (room - len(nodes)))
        if data_at:
            context.give(data_at, f"{8 * len(nodes)}x")
    context.give(count_at, "Q", len(nodes))
