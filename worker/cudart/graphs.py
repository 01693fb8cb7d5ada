"""Work that is recorded now and queued later."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from worker.cudart.blocks import MemoryBlock
from worker.cudart.errors import Halt, Rejected
from worker.cudart.streams import Event, Stream
from worker.cudart.waits import Clock
from worker.model.source import Location

MAX_NODES = 100_000
_MAX_DEPTH = 16


class Work(NamedTuple):
    """A launch, a copy or whatever else a stream can hold, with its arguments as they were at the call."""

    kind: str
    locations: tuple[Location, ...]
    detail: str
    perform: Callable[[Stream], None]
    """Carries it out as the next step of a stream."""
    parameters: bytes = b""
    """As a node gives them back."""
    arguments: tuple[bytes, ...] = ()
    """A kernel's."""
    memory: MemoryBlock | None = None
    """That it allocates or frees."""
    bodies: tuple["Graph", ...] = ()
    turns: Callable[[Stream], Iterable[int]] = lambda stream: ()
    """Says which of the bodies to run, each time that one has ended."""
    event: Event | None = None
    """That it records or waits for."""
    waits: bool = False
    """Its call returns only once it is done."""
    stage: Callable[[], None] = lambda: None
    """Takes what the host may change once the call has returned, for work that is carried out later."""


@dataclass(eq=False)
class Node:
    graph: "Graph"
    work: Work
    dependencies: list["Node"]
    is_enabled: bool = True


class Condition(NamedTuple):
    """The word in device memory that decides a conditional node."""

    block: MemoryBlock
    default: int | None
    """What each launch of the graph sets it to."""


@dataclass(eq=False)
class Graph:
    nodes: dict[Node, Node] = field(default_factory=dict)
    """Each copy, by its original. In a graph that is none, each node by itself."""
    originals: dict[Node, Node] = field(default_factory=dict)
    """In a clone: its own nodes, by those that they were cloned from."""
    conditions: list[Condition] = field(default_factory=list)
    order: list[Node] = field(default_factory=list)
    """In an executable copy: one in which they can run."""

    def add(self, work: Work, dependencies: list[Node]) -> Node:
        node = Node(self, work, dependencies)
        self.nodes[node] = node
        return node

    def clone(self) -> "Graph":
        self._check_size()
        return self._copy(is_executable=False)

    def executable(self) -> "Executable":
        self._check_size()
        return Executable(self._copy(is_executable=True))

    def nested(self, depth: int = 0) -> Iterator["Graph"]:
        """Itself, and the graphs within its nodes."""
        if depth > _MAX_DEPTH:
            raise Halt.because("unsupported.graph-too-big", most=MAX_NODES, depth=_MAX_DEPTH)
        yield self
        for node in self.nodes.values():
            for body in node.work.bodies:
                yield from body.nested(depth + 1)

    def works(self) -> Iterator[Work]:
        return (node.work for graph in self.nested() for node in graph.nodes.values())

    def edges(self) -> list[tuple[Node, Node]]:
        return [(other, node) for node in self.nodes.values() for other in node.dependencies]

    def shape(self) -> list[tuple[int, int]]:
        """What an update must leave as it is."""
        positions = {node: position for position, node in enumerate(self.nodes.values())}
        return [(len(positions), 0), *((positions[first], positions[second]) for first, second in self.edges())]

    def _check_size(self) -> None:
        if sum(len(graph.nodes) for graph in self.nested()) > MAX_NODES:
            raise Halt.because("unsupported.graph-too-big", most=MAX_NODES, depth=_MAX_DEPTH)

    def _copy(self, *, is_executable: bool) -> "Graph":
        graph = Graph(conditions=list(self.conditions))
        copies = {node: replace(node, graph=graph) for node in self.nodes.values()}
        for each in copies.values():
            each.dependencies = [copies[other] for other in each.dependencies]
            if bodies := each.work.bodies:
                each.work = each.work._replace(bodies=tuple(one._copy(is_executable=is_executable) for one in bodies))
        if not is_executable:
            graph.nodes, graph.originals = {node: node for node in copies.values()}, copies
            return graph
        try:
            graph.order = list(TopologicalSorter({node: node.dependencies for node in copies.values()}).static_order())
        except CycleError:
            raise Rejected("api-error.graph-cycle") from None
        graph.nodes = copies
        return graph


@dataclass(eq=False)
class Executable:
    graph: Graph
    flags: int = 0
    finished: Clock = field(default_factory=dict)
    """The end of its last launch, which the next waits for."""
