"""Accesses outside a variable, misaligned ones, and misuse of the device's heap or of a texture."""

from collections.abc import Iterator

from worker.model.findings import Severity
from worker.model.raw_findings import Element, Fact, RawFinding
from worker.simulator.checkers.base import Checker, element, variable
from worker.simulator.machine.allocation import Allocation
from worker.simulator.machine.events import RowOverrun
from worker.simulator.machine.stops import BadAccess, BadFetch
from worker.simulator.program.addresses import Space
from worker.simulator.program.program import Stop
from worker.simulator.program.shape import Shape


class Bounds(Checker):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self._overruns: list[RawFinding] = []

    def on_row_overrun(self, overrun: RowOverrun) -> None:
        """A warning, since code that takes an array as flat does the same on purpose."""
        time, site, allocation, thread, writes, column, length, offset = overrun
        facts = {
            "element": element(allocation, offset),
            "variable": variable(allocation),
            "thread": self.thread(thread),
        }
        self._overruns.append(
            RawFinding.of(
                "out-of-bounds.row",
                site.location,
                *site.locations,
                severity=Severity.WARNING,
                time=time,
                access="write" if writes else "read",
                column=column,
                extent=length,
                **facts,
            )
        )

    def conclude(self, time: int, stop: Stop | None) -> Iterator[RawFinding]:
        yield from self._overruns
        if isinstance(stop, BadFetch):
            locations = stop.site.location, *stop.site.locations
            yield RawFinding.of(stop.kind, *locations, time=time, thread=self.thread(stop.thread), **stop.facts)
        if not isinstance(stop, BadAccess):
            return
        kind = f"{'misaligned-access' if stop.problem == 'misaligned' else 'out-of-bounds'}.{stop.problem}"
        facts: dict[str, Fact] = {"access": "write" if stop.writing else "read", "is_null": stop.address < 1 << 32}
        declared_on = None
        if allocation := stop.allocation:
            declared_on = allocation.declared.location
            facts |= {"variable": variable(allocation), "element": element(allocation, stop.offset)}
            facts |= {"offset": stop.offset, "width": stop.width, "size": stop.size, "space": allocation.space}
            if stop.problem == "outside":
                facts |= _outside(stop, allocation) | {"is_alone": self.shape.threads == 1}
                kind = f"out-of-bounds.{'before-start' if stop.offset < 0 or facts['is_wrapped'] else 'past-end'}"
        locations = (stop.site.location, *stop.site.locations, declared_on)
        yield RawFinding.of(kind, *locations, time=time, thread=self.thread(stop.thread), **facts)


def _outside(stop: BadAccess, allocation: Allocation) -> dict[str, Fact]:
    array, offset = allocation.declared.type, stop.offset
    unit = array.element.size if array.element else 0
    is_wrapped = bool(unit) and 0 < 2**32 - offset // unit < 2**24
    offset -= 2**32 * unit * is_wrapped
    facts: dict[str, Fact] = {
        "element": element(allocation, offset) if unit else Element(variable=variable(allocation), offset=offset),
        "is_wrapped": is_wrapped,
        "is_array": bool(unit),
        "is_dynamic": allocation.is_dynamic,
        "is_callers": allocation.space is Space.GLOBAL and not allocation.declared.location,
        "extent": stop.size // (unit or 1),
        "of_rows": bool(array.element and array.element.element),
        "several": stop.width // unit if 0 < unit < stop.width else 0,
    }
    dimensions = array.dimensions
    if len(dimensions) > 1 and not is_wrapped and (indices := _indices(stop, [size for size, _ in dimensions])):
        path = "".join(f"[{index}]" for index in indices) + array.innermost.path(offset % array.innermost.size)
        facts["element"] = Element(variable=variable(allocation), offset=offset, path=path)
        for axis, (index, (_, extent)) in enumerate(zip(indices, dimensions, strict=True)):
            if axis and index >= extent and indices[0] < stop.size // unit:
                facts |= {"in_row": True, "extent": extent, "of_rows": axis < len(indices) - 1}
    return facts


def _indices(stop: BadAccess, strides: list[int]) -> list[int] | None:
    """As the code wrote them. The offset alone cannot tell `[15][16]` from `[16][0]`, but the address's terms can."""
    terms, indices = list(stop.terms), []
    for left in range(len(strides), 0, -1):
        stride, (value, scale) = strides[left - 1], terms[-1] if terms else (0, 0)
        is_only_fit = scale is None and (len(terms) >= left or left == 1 or value % strides[left - 2])
        indices.append(terms.pop()[0] // stride if scale == stride or is_only_fit else 0)
    indices.reverse()
    start = sum(index * stride for index, stride in zip(indices, strides, strict=True))
    return indices if 0 <= stop.offset - start < strides[-1] else None
