"""Accesses that look plain, but are part of an atomic operation, and so do not race with other atomics."""

from collections.abc import Sequence

from worker.cudart.program import HostProgram
from worker.engine import Footprint
from worker.model.source import Location


def is_atomic_on_host(program: HostProgram, instruction: int, location: Location | None) -> bool:
    """The processor makes an atomic load or store with an ordinary instruction, so only the source tells."""
    return program.debug.is_in_atomics_header(instruction) or program.uses_atomic_on(location)


def without_seeding_reads(program: HostProgram, footprints: Sequence[Footprint]) -> list[Footprint]:
    """A kernel's compare-and-swap loop begins with a plain read, which the swap checks."""
    updated = [each for each in footprints if each.kind == "atomic"]
    if not (updated and program.device_compares_and_swaps):
        return list(footprints)
    left = (_less(each, updated) if each.kind == "read" else each for each in footprints)
    return [each for each in left if each]


def _less(footprint: Footprint, others: Sequence[Footprint]) -> Footprint | None:
    kept = whole = _bits(footprint)
    for other in others:
        if -other.size < (shift := other.address - footprint.address) < footprint.size:
            kept &= ~(_bits(other) << shift if shift >= 0 else _bits(other) >> -shift)
    if kept == whole:
        return footprint
    return footprint.model_copy(update={"bits": kept.to_bytes(footprint.size // 8 + 1, "little")}) if kept else None


def _bits(footprint: Footprint) -> int:
    return (1 << footprint.size) - 1 if footprint.bits is None else int.from_bytes(footprint.bits, "little")
