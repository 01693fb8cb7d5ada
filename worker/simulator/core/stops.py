"""Reads why a launch ended early. `native/events.h` has the reasons."""

from enum import IntEnum, auto
from typing import get_args

from worker.model.source import Location
from worker.simulator.core.device import Device
from worker.simulator.core.names import Names
from worker.simulator.machine import stops
from worker.simulator.machine.frames import Site
from worker.simulator.program.program import Stop, Unsupported
from worker.simulator.program.steps import OpKind, Step
from worker.simulator.program.types import U64, Array

_REFUSALS = (
    "the instruction `{instruction}`",
    "a call whose arguments do not fit the function",
    "barrier {} for part of a block",
    "a second arrival at a named barrier that is not yet complete",
    "a named barrier that more warps come to than it counts",
)


class _Why(IntEnum):
    TOO_MUCH_WORK = 0
    TOO_MUCH_MEMORY = auto()
    TOO_MANY_ACCESSES = auto()
    BAD_ACCESS = auto()
    BAD_FETCH = auto()
    MASK_OMITS_CALLER = auto()
    LANES_NEVER_COME = auto()
    BAD_TILE = auto()
    BARRIER_NEVER_FILLS = auto()
    ENDLESS = auto()
    GRID_DEADLOCK = auto()
    TOO_DEEP = auto()
    STACK_OVERFLOW = auto()
    ABORTED = auto()
    REFUSED = auto()
    HOST_FAILED = auto()


def read_stop(device: Device, names: Names, words: Array, resident: int) -> Stop:
    why, *details = words.view(U64).tolist()
    if why < _Why.BAD_ACCESS:
        return stops.TooBig(("work", "memory", "memory accesses")[why])
    if why == _Why.HOST_FAILED:
        return _failure(device, device.site(details[0]).location if details[0] else None)
    site, thread, rest = device.site(details[0]), details[1], details[2:]

    def other(position: int) -> Site | None:
        return device.site(rest[position]) if rest[position] else None

    match why:
        case _Why.BAD_ACCESS:
            return _bad_access(names, site, thread, *rest)
        case _Why.BAD_FETCH:
            return _bad_fetch(device, site, thread, *rest)
        case _Why.MASK_OMITS_CALLER:
            return stops.MaskOmitsCaller(site, thread, rest[0])
        case _Why.LANES_NEVER_COME:
            theirs = rest[4] if rest[3] else None
            return stops.LanesNeverCome(site, thread, rest[0], rest[1], device.site(rest[2]), theirs)
        case _Why.BAD_TILE:
            return stops.BadTile(site, thread, get_args(stops.TileProblem)[rest[0]], rest[1], rest[2])
        case _Why.BARRIER_NEVER_FILLS:
            return stops.BarrierNeverFills(site, thread, rest[0], rest[1], other(2))
        case _Why.ENDLESS:
            return stops.Endless(site, _ends(other(0), site), thread, rest[1] or None, other(2))
        case _Why.GRID_DEADLOCK:
            return stops.GridDeadlock(site, _ends(other(0), site), thread, resident)
        case _Why.TOO_DEEP:
            return stops.TooDeep(site, thread)
        case _Why.STACK_OVERFLOW:
            return stops.StackOverflow(site, thread)
        case _Why.ABORTED:
            return stops.Aborted(site, thread, bytes(rest[1:]).decode(errors="replace") if rest[0] else None)
    what = site.step.refusal if isinstance(site.step, Step) else ""
    return Unsupported(
        what or _REFUSALS[details[1]].format(*rest, instruction=site.step.instruction.name), site.location
    )


def _failure(device: Device, location: Location | None) -> Stop:
    failure, device.failure = device.failure, None
    if isinstance(failure, Unsupported):
        return Unsupported(failure.what, location)
    if isinstance(failure, stops.TooBig | MemoryError):
        return stops.TooBig("memory")
    assert failure
    raise failure


def _ends(head: Site | None, latch: Site) -> tuple[Location, ...]:
    """Of a loop. Recursion has no head, and no ends."""
    return tuple(sorted({site.location for site in (head, latch) if site.location})) if head else ()


def _signed(number: int, bits: int = 64) -> int:
    return number - (number >> bits - 1 << bits)


def _bad_access(names: Names, site: Site, thread: int, problem: int, address: int, *rest: int) -> stops.BadAccess:
    fault = stops.BadAccess(get_args(stops.Problem)[problem], site, thread, address)
    if not rest:
        return fault
    fault.width, fault.writing, fault.offset, fault.size = rest[0], bool(rest[1]), _signed(rest[3]), _signed(rest[4])
    fault.allocation = names.allocation(rest[2], rest[2], max(fault.size, 0)) if rest[2] else None
    terms = [(_signed(value), scale) for value, (_, scale) in zip(rest[5:], site.step.terms, strict=False)]
    access = next((op for op in site.step.ops if op.kind in (OpKind.LOAD, OpKind.STORE, OpKind.ATOMIC)), None)
    displacement = _signed(access.numbers[2]) if access else 0
    fault.terms = (*terms, *([(displacement, None)] if displacement else []))
    return fault


def _bad_fetch(device: Device, site: Site, thread: int, handle: int, *place: int) -> Stop:
    op = next(op for op in site.step.ops if op.kind in (OpKind.TEXTURE, OpKind.SURFACE_ADDRESS))
    try:
        kind, facts = device.textures.misuse(op, handle, tuple(_signed(each, 32) for each in place))
    except Unsupported as lack:
        return Unsupported(lack.what, site.location)
    writes = any(op.kind is OpKind.SURFACE_STORE for op in site.step.ops)
    return stops.BadFetch(site, thread, kind, facts | {"access": "write" if writes else "read"})
