"""Fetches from texture objects, and reads and writes of surface objects."""

from worker.model.textures import Geometry
from worker.ptx.syntax import Address, Literal, Operand, OperandList
from worker.simulator.instructions.table import decodes
from worker.simulator.program.addresses import SPACE_NUMBERS, Space
from worker.simulator.program.operands import Operation
from worker.simulator.program.steps import AccessKind, Op, OpKind, Step, ValueUse
from worker.simulator.program.types import PRED, U32, U64, Dtype

_GEOMETRIES = {
    "1d": (Geometry.LINE, 1),
    "2d": (Geometry.PLANE, 2),
    "3d": (Geometry.VOLUME, 3),
    "a1d": (Geometry.LAYERED_LINES, 1),
    "a2d": (Geometry.LAYERED_PLANES, 2),
    "cube": (Geometry.CUBE, 3),
    "acube": (Geometry.LAYERED_CUBES, 3),
}
"""Each with its count of coordinates. Where the name begins with `a`, a layer comes before them."""
_KINDS = "iuf"
_PLAIN, _LEVEL, _GRADIENT, _GATHER = range(4)
_BOUNDARIES = ("trap", "clamp", "zero")


def _point(op: Operation, operands: tuple[Operand, ...], count: int, dtype: Dtype) -> list[int]:
    """Three registers, of which those past `count` hold zero."""
    return [op.source(operands[n], dtype) if n < count else op.constant(0) for n in range(3)]


def _place(op: Operation, place: Operand, name: str, dtype: Dtype) -> tuple[int, list[int], int]:
    """The handle, the coordinates and the layer."""
    if not isinstance(place, Address) or not isinstance(place.coordinates, OperandList):
        raise op.unsupported()
    items = place.coordinates.items
    layer, *rest = items if name.startswith("a") else (Literal(0), *items)
    return op.source(place.base, U64), _point(op, tuple(rest), _GEOMETRIES[name][1], dtype), op.source(layer, U32)


@decodes("tex", "tld4")
def _fetch(op: Operation) -> Step:
    op.need("v4")
    op.take("base")
    name, (result, coordinate) = op.need(*_GEOMETRIES), op.types
    (geometry, count), way, gathered, extras = _GEOMETRIES[name], _PLAIN, 0, []
    if op.opcode == "tld4" and geometry is Geometry.PLANE:
        way, gathered = _GATHER, "rgba".index(op.need(*"rgba"))
    elif op.take("level"):
        way, extras = _LEVEL, [op.source(op.operands[2], coordinate)]
    elif geometry < Geometry.CUBE and op.take("grad"):
        way, extras = _GRADIENT, [each for n in (2, 3) for each in _point(op, op.items(n), count, coordinate)]
    if coordinate.kind != "f" and (geometry, way) != (Geometry.LINE, _PLAIN):
        raise op.unsupported()
    if result.itemsize != 4 or len(op.operands) != 2 + way % _GATHER:
        raise op.unsupported()
    handle, point, layer = _place(op, op.operands[1], name, coordinate)
    numbers = (geometry if coordinate.kind == "f" else Geometry.LINEAR, _KINDS.index(result.kind), way, gathered)
    targets = tuple(op.target(each, U32) for each in op.items(0))
    return op.step(Op(OpKind.TEXTURE, targets, (handle, *point, layer, *extras), numbers))


def _locate(op: Operation, place: Operand, count: int, kind: AccessKind) -> tuple[int, tuple[int, ...]]:
    """The register of each thread's address, which is 0 where the access is dropped, and the core's `Access`."""
    op.need("b")
    op.take("v2", "v4")
    op.take("ca", "cg", "cs", "cv", "wb", "wt")
    name, address = op.need(*_GEOMETRIES), op.temporary(U64)
    handle, (x, y, z), layer = _place(op, place, name, U32)
    numbers = (_GEOMETRIES[name][0], op.type.itemsize * count, _BOUNDARIES.index(op.need(*_BOUNDARIES)))
    op.ops.append(Op(OpKind.SURFACE_ADDRESS, (address,), (handle, x, y, layer if name[0] == "a" else z), numbers))
    return address, (kind.flags, SPACE_NUMBERS[Space.GLOBAL], 0, op.type.itemsize, count, False)


@decodes("suld")
def _read_surface(op: Operation) -> Step:
    lane = U64 if op.type.itemsize == 8 else U32
    loaded = tuple(op.temporary(lane) for _ in op.items(0))
    address, access = _locate(op, op.operands[1], len(loaded), AccessKind(True, False, is_read_only=True))
    op.ops.append(Op(OpKind.SURFACE_LOAD, loaded, (address,), access))
    is_inside = op.compute("setp.ne.u64", op.temporary(PRED), address, op.constant(0, U64))
    for target, value in zip(op.items(0), loaded, strict=True):
        choices = value, op.constant(0, lane)
        op.compute(f"selp.u{8 * lane.itemsize}", op.target(target, lane), *choices, is_inside, moves=[0, 1])
    return op.step()


@decodes("sust")
def _write_surface(op: Operation) -> Step:
    values = [op.source(each, op.type) for each in op.items(1)]
    address, access = _locate(op, op.operands[0], len(values), AccessKind(False, True))
    store = Op(OpKind.SURFACE_STORE, (), (address, *values), access, "", tuple(range(1, 1 + len(values))))
    return op.step(store, effect=ValueUse.USED)
