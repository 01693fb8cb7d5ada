"""The kinds of node: adding one, and reading and changing its parameters."""

import struct
from collections.abc import Callable
from itertools import accumulate

from worker.cudart.calls import array_copies, conditions, copies, graph_memory, kernels, memsets, ordering
from worker.cudart.calls.graphs import add_node, cloned, dependencies_for
from worker.cudart.calls.table import Int, answers
from worker.cudart.context import Context
from worker.cudart.endpoints import CopyKind
from worker.cudart.errors import Halt, Rejected
from worker.cudart.graphs import Executable, Graph, Node, Work
from worker.cudart.pages import rounded_up

_KERNEL = struct.Struct("<Q3I3II4xQ")
_HOST = struct.Struct("<QQ")
_COPY = struct.Struct("<160s")
_HANDLE, _TYPE = struct.Struct("<Q"), struct.Struct("<i")
_PARAMETERS_AT = 16
"""In `cudaGraphNodeParams`, and again in its `cudaMemcpyNodeParams`."""
_TYPES = {
    "kernel": 0,
    "copy": 1,
    "memset": 2,
    "host": 3,
    "graph": 4,
    "empty": 5,
    "wait": 6,
    "record": 7,
    "allocation": 10,
    "free": 11,
    "conditional": 13,
}
"""The values of `cudaGraphNodeType`."""
_CAN_BE_DISABLED = ("kernel", "copy", "memset")


def _kernel_work(context: Context, parameters: int) -> Work:
    launcher, x, y, z, *block, shared, arguments = context.read(parameters, _KERNEL)
    return kernels.launch_work(context, launcher, (x, y, z), (block[0], block[1], block[2]), shared, arguments)


def _copy_work(context: Context, parameters: int) -> Work:
    work = array_copies.copy_3d_work(context, parameters)
    return work._replace(parameters=context.process.read(parameters, _COPY.size))


def _memset_work(context: Context, parameters: int) -> Work:
    address, pitch, value, size, width, rows = context.read(parameters, memsets.PARAMETERS)
    if size not in (1, 2, 4):
        raise Rejected("api-error.element-size", size=size)
    return memsets.memset_work(context, address, value.to_bytes(4, "little")[:size], size * width, rows, pitch)


def _host_work(context: Context, parameters: int) -> Work:
    return ordering.host_work(context, *context.read(parameters, _HOST))


def _child_work(context: Context, graph: int) -> Work:
    body = cloned(context.handles.find(graph, Graph))
    return context.work("graph")._replace(bodies=(body,), turns=lambda stream: (0,))


def _empty_work(context: Context, _: int) -> Work:
    return context.work("empty")


def _by_handle(work_of: Callable[[Context, int], Work]) -> Callable[[Context, int], Work]:
    return lambda context, at: work_of(context, context.read(at, _HANDLE)[0])


_FROM_ANY_PARAMETERS: dict[int, Callable[[Context, int], Work]] = {
    _TYPES["kernel"]: _kernel_work,
    _TYPES["copy"]: lambda context, at: _copy_work(context, at + _PARAMETERS_AT),
    _TYPES["memset"]: _memset_work,
    _TYPES["host"]: _host_work,
    _TYPES["graph"]: _by_handle(_child_work),
    _TYPES["empty"]: _empty_work,
    _TYPES["wait"]: _by_handle(ordering.wait_work),
    _TYPES["record"]: _by_handle(ordering.record_work),
    _TYPES["allocation"]: graph_memory.allocation_node_work,
    _TYPES["free"]: _by_handle(graph_memory.free_work),
    _TYPES["conditional"]: conditions.conditional_work,
}


def _any_work(context: Context, parameters: int) -> Work:
    (kind,) = context.read(parameters, _TYPE)
    if kind not in _FROM_ANY_PARAMETERS:
        raise Rejected("api-error.choice", number=kind, what="cudaGraphNodeType")
    return _FROM_ANY_PARAMETERS[kind](context, parameters + _PARAMETERS_AT)


def _of_kind(node: Node, kind: str) -> Node:
    if node.work.kind != kind:
        raise Rejected("api-error.node-kind", actual=node.work.kind, wanted=kind)
    return node


def _in_executable(context: Context, executable: int, handle: int) -> Node:
    graph, node = context.handles.find(executable, Executable).graph, context.handles.find(handle, Node)
    if found := next((each.nodes[node] for each in graph.nested() if node in each.nodes), None):
        return found
    raise Rejected("api-error.foreign-node")


def _change(context: Context, node: int, work: Work) -> None:
    _of_kind(context.handles.find(node, Node), work.kind).work = work


def _change_executable(context: Context, executable: int, node: int, work: Work) -> None:
    bodies = tuple(body.executable().graph for body in work.bodies)
    _of_kind(_in_executable(context, executable, node), work.kind).work = work._replace(bodies=bodies)


def _answer_for(kind: str, work_of: Callable[[Context, int], Work], setter: str | None = "Params") -> None:
    @answers(f"cudaGraphAdd{kind}Node")
    def add(context: Context, where: int, graph: int, after: int, count: int, parameters: int) -> None:
        add_node(context, where, dependencies_for(context, where, graph, after, count), work_of(context, parameters))

    if setter:
        _answer_changes(f"{kind}NodeSet{setter}", work_of)


def _answer_changes(name: str, work_of: Callable[[Context, int], Work]) -> None:
    @answers(f"cudaGraph{name}")
    def change(context: Context, node: int, parameters: int) -> None:
        _change(context, node, work_of(context, parameters))

    @answers(f"cudaGraphExec{name}")
    def change_executable(context: Context, executable: int, node: int, parameters: int) -> None:
        _change_executable(context, executable, node, work_of(context, parameters))


def _answer_for_copies(suffix: str, work_of: Callable[[Context, int, int, int, int, int], Work]) -> None:
    """They have four parameters or five, of which the last is the direction."""

    @answers(f"cudaGraphAddMemcpyNode{suffix}")
    def add(
        context: Context, where: int, graph: int, after: int, n: int, a: int, b: int, c: int, d: int, e: int
    ) -> None:
        add_node(context, where, dependencies_for(context, where, graph, after, n), work_of(context, a, b, c, d, e))

    @answers(f"cudaGraphMemcpyNodeSetParams{suffix}")
    def change(context: Context, node: int, a: int, b: int, c: int, d: int, e: int) -> None:
        _change(context, node, work_of(context, a, b, c, d, e))

    @answers(f"cudaGraphExecMemcpyNodeSetParams{suffix}")
    def change_executable(context: Context, executable: int, node: int, a: int, b: int, c: int, d: int, e: int) -> None:
        _change_executable(context, executable, node, work_of(context, a, b, c, d, e))


def _plain_copy(context: Context, target: int, source: int, size: int, kind: int, _: int) -> Work:
    return copies.copy_work(context, target, source, size, kind % (1 << 32))


def _to_symbol(context: Context, symbol: int, source: int, size: int, offset: int, kind: int) -> Work:
    target = copies.symbol_end(context, symbol, offset, kind % (1 << 32), CopyKind.HOST_TO_DEVICE)
    return _plain_copy(context, target.address, source, size, kind, 0)


def _from_symbol(context: Context, target: int, symbol: int, size: int, offset: int, kind: int) -> Work:
    source = copies.symbol_end(context, symbol, offset, kind % (1 << 32), CopyKind.DEVICE_TO_HOST)
    return _plain_copy(context, target, source.address, size, kind, 0)


_answer_for("Kernel", _kernel_work)
_answer_for("Memcpy", _copy_work)
_answer_for("Memset", _memset_work)
_answer_for("Host", _host_work)
_answer_for("ChildGraph", _child_work)
_answer_for("EventRecord", ordering.record_work, "Event")
_answer_for("EventWait", ordering.wait_work, "Event")
_answer_for("Empty", _empty_work, None)
_answer_for("MemAlloc", graph_memory.allocation_node_work, None)
_answer_for("MemFree", graph_memory.free_work, None)
_answer_changes("NodeSetParams", _any_work)
_answer_for_copies("1D", _plain_copy)
_answer_for_copies("ToSymbol", _to_symbol)
_answer_for_copies("FromSymbol", _from_symbol)


@answers("cudaGraphAddNode")
def _add_any(context: Context, where: int, graph: int, after: int, _edges: int, count: int, parameters: int) -> None:
    add_node(context, where, dependencies_for(context, where, graph, after, count), _any_work(context, parameters))


@answers("cudaGraphNodeGetType")
def _type(context: Context, node: int, where: int) -> None:
    context.give(where, "i", _TYPES[context.handles.find(node, Node).work.kind])


def _answer_question(name: str, kind: str) -> None:
    @answers(f"cudaGraph{name}")
    def ask(context: Context, node: int, where: int) -> None:
        if not (parameters := _of_kind(context.handles.find(node, Node), kind).work.parameters):
            raise Halt.because("unsupported.call", call=context.journal.name)
        context.give(where, f"{len(parameters)}s", parameters)


_answer_question("MemcpyNodeGetParams", "copy")
_answer_question("MemsetNodeGetParams", "memset")
_answer_question("HostNodeGetParams", "host")
_answer_question("EventRecordNodeGetEvent", "record")
_answer_question("EventWaitNodeGetEvent", "wait")
_answer_question("MemAllocNodeGetParams", "allocation")
_answer_question("MemFreeNodeGetParams", "free")


@answers("cudaGraphKernelNodeGetParams")
def _kernel_parameters(context: Context, handle: int, where: int) -> None:
    node = _of_kind(context.handles.find(handle, Node), "kernel")
    if not node.work.parameters:  # A library's.
        raise Halt.because("unsupported.call", call=context.journal.name)
    values = [each.ljust(rounded_up(len(each), 16), b"\0") for each in node.work.arguments]
    data = b"".join(values)
    first = context.loans.place(node, len(data) + 8 * len(values))
    pointers = list(accumulate(map(len, values), initial=first))[:-1]
    context.process.write(first, data + struct.pack(f"<{len(values)}Q", *pointers))
    context.give(where, f"{len(node.work.parameters)}sQQ", node.work.parameters, first + len(data), 0)


@answers("cudaGraphChildGraphNodeGetGraph")
def _child(context: Context, node: int, where: int) -> None:
    context.give(where, "Q", context.handles.of(_of_kind(context.handles.find(node, Node), "graph").work.bodies[0]))


@answers("cudaGraphNodeSetEnabled")
def _enable(context: Context, executable: int, node: int, is_enabled: Int) -> None:
    _switchable(context, executable, node).is_enabled = bool(is_enabled)


@answers("cudaGraphNodeGetEnabled")
def _is_enabled(context: Context, executable: int, node: int, where: int) -> None:
    context.give(where, "I", _switchable(context, executable, node).is_enabled)


def _switchable(context: Context, executable: int, handle: int) -> Node:
    node = _in_executable(context, executable, handle)
    return node if node.work.kind in _CAN_BE_DISABLED else _of_kind(node, "kernel")
