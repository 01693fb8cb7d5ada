"""The program has met a page of pinned or managed memory that we closed."""

from functools import partial

from worker.cudart.atomics import is_atomic_on_host
from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.context import Context
from worker.cudart.pages import Opened
from worker.cudart.stream_races import Operation
from worker.cudart.waits import Clock
from worker.cudart.wire import HostThread, Message
from worker.model.findings import Severity
from worker.model.raw_findings import RawFinding


def open_page(context: Context, message: Message, *, may_step: bool) -> Opened | range:
    """A range is one from `ManagedMemory.on_touch`, and comes only with `may_step`."""
    address, kind = message.words[1], message.touch
    if not (block := context.in_flight.registered_at(address) or context.blocks.find(address)):
        return Opened.NOT_OURS
    location = next(iter(context.program.debug.locations(message.frames)), None)
    if kind == "read" and context.program.spins_on(location):  # Only unfinished work can set the flag.
        context.wait_for_everything()
    detail = f"{'reads' if kind == 'read' else 'writes'} {block.variable}"
    host = Operation("the host", context.journal.aside("host", location, detail), None)
    clock = _finished_for(context, message.thread)
    if block.kind is not MemoryKind.MANAGED:
        return context.in_flight.on_touch(
            block, address, kind, lambda step: context.streams.is_before(step, clock), host
        )

    # The C library reads ahead, and copies what nobody will look at.
    is_own_code = bool(context.program.debug.locations([message.instruction]))
    if not block.holds(address) and (is_own_code or kind != "read"):
        return Opened.NOT_OURS
    if kind != "write" and context.managed.is_unwritten(block, address):
        facts = {"subject": block.variable, "severity": Severity.WARNING}
        context.journal.note(RawFinding.of("uninitialized-read.managed", location, block.location, **facts))
    if kind == "read" and not context.program.entry:
        _note_garbage(context, block, address, is_own_code=is_own_code)
    is_free = partial(context.races.is_free, block, clock=clock, addresses=range(address, address + 1))
    if not is_free(kind) and is_free("atomic") and is_atomic_on_host(context.program, message.instruction, location):
        kind = "atomic"
    return context.managed.on_touch(block, address, kind, clock, host, may_watch=may_step and is_own_code)


def _finished_for(context: Context, thread: HostThread) -> Clock:
    waits = context.streams.waits
    if thread.runs_host_function:
        return waits.joined(waits.own, context.host_function_clock, waits.told_to(thread))
    return waits.own


def _note_garbage(context: Context, block: MemoryBlock, address: int, *, is_own_code: bool) -> None:
    """A program that is run only once is taken to use what it reads."""
    is_first = context.managed.is_from_device(block, address)
    if is_own_code and context.managed.is_garbage(block, address):
        context.note_used(context.engine.read(address, 1))
    elif is_first:  # The host may have left a member of each struct unset, and be copying one.
        context.note_used(context.engine.read(address, 1), but_from=context.partly_filled)
