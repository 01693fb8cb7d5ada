"""Once a case is over: what was never freed, and what in the host code explains a kernel's fault or a wrong output."""

from collections.abc import Iterator

from worker.host.blocks import Block, Home, on_line
from worker.host.calls.memory import in_bytes
from worker.host.context import Context
from worker.host.in_flight import WAIT
from worker.report.causes import Noticed
from worker.report.findings import Code, Finding, Severity

_Clue = tuple[int | None, str]
"""A line, and a hint that takes the place of the general one."""
_SIZEOF = "Sizes are in bytes, not elements: is a `sizeof` missing?"
_OUTPUTS = (Code.WRONG_OUTPUT, Code.OUTPUT_NOT_WRITTEN)


def leaks(context: Context) -> Iterator[Noticed]:
    kept = (b for b in context.blocks.all(Home.DEVICE, Home.PINNED) if not b.is_freed and not b.is_callers)
    for block in {block.line: block for block in kept}.values():
        finding = Finding(
            code=Code.MEMORY_LEAK,
            severity=Severity.WARNING,
            line=block.line,
            title=f"{block} is never freed",
            message="It is still allocated when the program ends. A program that allocates so at every call runs out.",
            hint=f"Call `{'cudaFreeHost' if block.is_pinned else 'cudaFree'}` on it, on every path that returns.",
        )
        yield Noticed(finding=finding)


def explained(context: Context, seen: Noticed, integers: set[int]) -> Noticed:
    """`integers` are those that the entry was called with."""
    finding = seen.finding
    clue = next(_clues(context, seen, integers), None)
    if clue is None:
        return seen
    line = finding.line or clue[0]
    related = tuple(each for each in dict.fromkeys((clue[0], *finding.related_lines)) if each and each != line)
    changed = finding.model_copy(update={"line": line, "related_lines": related, "hint": clue[1]})
    return seen.model_copy(update={"finding": changed})


def _clues(context: Context, seen: Noticed, integers: set[int]) -> Iterator[_Clue]:
    finding, blocks = seen.finding, context.blocks.all(Home.DEVICE, Home.HOST)
    own = [block for block in blocks if not block.is_callers]
    if context.copied_pointer and finding.code in (*_OUTPUTS, Code.HOST_CRASH):
        line, block = context.copied_pointer
        yield line, f"The copy {on_line(line)} is given the address of the pointer to {block}. Is there a stray `&`?"
    if finding.code is Code.UNINITIALIZED_READ:
        yield from (_unfilled(block) for block in own if str(block) == seen.subject)
    elif finding.code is Code.OUT_OF_BOUNDS:
        for block in (block for block in own if block.line in finding.related_lines and str(block) in finding.message):
            if "freed" in finding.title and block.is_freed:
                yield block.freed_on, f"It is freed {on_line(block.freed_on)}, before this launch. Free it afterwards."
            elif block.size in integers or block.size % 4:
                yield block.line, f"The `cudaMalloc` {on_line(block.line)} asks for {in_bytes(block.size)}. {_SIZEOF}"
    elif finding.code in _OUTPUTS:
        yield from _short_copies(blocks)
        if early := context.in_flight.perhaps_read_early:
            yield early.line, f"The call {on_line(early.line)} returns before its data arrives. {WAIT}"
        for block in (block for block in blocks if block.home is Home.HOST and block.name == seen.subject):
            if finding.code is Code.OUTPUT_NOT_WRITTEN and not block.inflow.size and "not all" not in finding.title:
                yield None, f"Nothing is copied into {block}. A result stays on the device until it is fetched."


def _unfilled(block: Block) -> _Clue:
    if 0 < block.inflow.size < block.size:
        told = f"The host fills only {block.inflow.size:,} of its {in_bytes(block.size)}, {on_line(block.inflow.line)}."
        return block.inflow.line, f"{told} {_SIZEOF if _is_short(block, block.inflow.size) else 'What sets the rest?'}"
    return block.line, "`cudaMalloc` does not clear memory. Which `cudaMemcpy`, `cudaMemset` or kernel sets this first?"


def _short_copies(blocks: list[Block]) -> Iterator[_Clue]:
    for block in blocks:
        for flow in (block.inflow, block.outflow):
            if _is_short(block, flow.size):
                told = f"The call {on_line(flow.line)} covers {flow.size:,} of the {in_bytes(block.size)} of {block}."
                yield flow.line, f"{told} {_SIZEOF}"


def _is_short(block: Block, moved: int) -> bool:
    """One byte for each element. Four bytes may well be one whole element."""
    return moved != 4 and block.size in (4 * moved, 8 * moved)
