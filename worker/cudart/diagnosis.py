"""Once a case is over: what was never freed, and what in the host code explains a kernel's fault or a wrong output."""

from collections.abc import Iterator

from worker.cudart.blocks import Flow, MemoryBlock, MemoryKind
from worker.cudart.context import Context
from worker.model.findings import Code
from worker.model.raw_findings import Diagnosis, RawFinding

_OUTPUTS = (Code.WRONG_OUTPUT, Code.OUTPUT_NOT_WRITTEN)


def leaks(context: Context) -> Iterator[RawFinding]:
    blocks = context.blocks.all(MemoryKind.DEVICE, MemoryKind.PINNED, MemoryKind.MANAGED)
    kept = (each for each in blocks if not (each.is_freed or each.is_dormant or each.is_callers or each.is_static))
    for block in {block.location: block for block in kept}.values():
        freer = "cudaFreeHost" if block.is_pinned else block.freer
        yield RawFinding.of("memory-leak.never-freed", block.location, block=block.variable, freer=freer)


def explained(context: Context, seen: RawFinding, integers: set[int]) -> RawFinding:
    """`integers` are those that the entry was called with."""
    diagnosis = next(_diagnoses(context, seen, integers), None)
    return seen.diagnosed(diagnosis) if diagnosis else seen


def _diagnoses(context: Context, seen: RawFinding, integers: set[int]) -> Iterator[Diagnosis]:
    blocks = context.blocks.all(MemoryKind.DEVICE, MemoryKind.HOST)
    own = [block for block in blocks if not block.is_callers]
    if context.copied_pointer and seen.code in (*_OUTPUTS, Code.HOST_CRASH):
        location, block = context.copied_pointer
        yield Diagnosis(kind="copied-pointer", location=location, facts={"block": block.variable})
    if seen.kind == "uninitialized-read.memory":
        # Allocations on one line have no names to tell them apart.
        unfilled = [block for block in own if block.variable == seen.subject and block.inflow.size < block.size]
        yield from (_unfilled(block, seen) for block in sorted(unfilled, key=lambda block: not block.inflow.size))
    elif seen.code is Code.OUT_OF_BOUNDS:
        for block in (b for b in own if b.location in seen.related and b.variable == seen.facts.get("variable")):
            if seen.kind == "out-of-bounds.freed" and block.is_freed:
                yield Diagnosis(kind="freed-early", location=block.freed_on)
            elif seen.kind == "out-of-bounds.past-end" and (block.size in integers or block.size % 4):
                facts = {"block": block.variable, "size": block.size}
                # With wider elements, such a size cannot be what was meant.
                is_certain = seen.facts["width"] != 1 and max(integers, default=0) >= block.size
                yield Diagnosis(kind="short-allocation", location=block.location, facts=facts, is_certain=is_certain)
    elif seen.code in _OUTPUTS:
        flows = ((block, flow) for block in blocks for flow in (block.inflow, block.outflow))
        yield from (_short_copy(block, flow) for block, flow in flows if _lacks_sizeof(block, flow))
        if early := context.in_flight.perhaps_read_early:
            yield Diagnosis(kind="read-early", location=early.location)
        if context.unset_upload and seen.code is Code.WRONG_OUTPUT:
            yield Diagnosis(kind="unset-upload", location=context.unset_upload)
        for block in blocks if seen.code is Code.OUTPUT_NOT_WRITTEN else ():
            if block.is_callers and block.variable == seen.subject:
                if block.kind is MemoryKind.HOST and not block.inflow.size and not seen.facts["is_partly_written"]:
                    yield Diagnosis(kind="never-fetched", location=None, facts={"block": block.variable})
                elif 0 < block.inflow.size < block.size and seen.facts["written_bytes"] == block.inflow.size:
                    yield _short_copy(block, block.inflow)


def _unfilled(block: MemoryBlock, seen: RawFinding) -> Diagnosis:
    inflow = block.inflow
    if not inflow.size:
        return Diagnosis(kind="never-filled", location=block.location)
    # A buffer may be padded on purpose. But where a part of the input is never copied, the copy is at fault.
    source = inflow.other_end
    leaves_input = source is not None and source.is_callers and source.outflow.size < source.size
    if seen.is_error and (leaves_input or (source is None and _lacks_sizeof(block, inflow))):
        return _short_copy(block, inflow)
    return Diagnosis(kind="partly-filled", location=inflow.location)


def _short_copy(block: MemoryBlock, flow: Flow) -> Diagnosis:
    facts = {
        "block": block.variable,
        "size": flow.size,
        "whole": block.size,
        "lacks_sizeof": _lacks_sizeof(block, flow),
    }
    is_certain = flow is block.inflow and (block.is_callers or flow.other_end is None or flow.other_end.is_callers)
    return Diagnosis(kind="short-copy", location=flow.location, facts=facts, is_certain=is_certain)


def _lacks_sizeof(block: MemoryBlock, flow: Flow) -> bool:
    """One byte for each element. Four bytes may well be one whole element."""
    return flow.size != 4 and block.size in (4 * flow.size, 8 * flow.size)
