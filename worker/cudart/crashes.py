"""Why the student's process stopped."""

import signal

from worker.cudart.blocks import MemoryBlock, MemoryKind
from worker.cudart.errors import Halt
from worker.cudart.launcher import ExitInfo
from worker.model import limits
from worker.model.limits import HostLimits

_PROGRAM_START = 0x400000
_NEVER_SET = (0xFEFEFEFE, int.from_bytes([limits.STALE] * 4), limits.UNWRITTEN_WORD)
"""The upper half of a pointer in a local variable, on the heap or in managed memory, that holds nothing yet."""


def out_of_time(allowed: HostLimits) -> Halt:
    return Halt.because("time-limit.cpu", seconds=allowed.cpu_seconds)


def past_a_limit(remains: ExitInfo, allowed: HostLimits) -> Halt | None:
    if remains.stopped_for == "threads":
        return Halt.because("time-limit.threads", most=limits.THREADS)
    if remains.stopped_for == "files":
        return Halt.because("time-limit.files", most=limits.FILES, mib=limits.FOLDER_BYTES // limits.MIB)
    return out_of_time(allowed) if remains.was_out_of_time else None


def vanished(entry: str, *, had_begun: bool) -> Halt:
    return Halt.because(
        "host-crash.vanished" if had_begun else "host-crash.cannot-start", entry=entry, mib=limits.HOST_BYTES >> 20
    )


def signalled(number: int, address: int, block: MemoryBlock | None, call: str | None, allowed: HostLimits) -> Halt:
    """`block` is the one at the address. `call` is the CUDA call that was following the pointer, if one was."""
    if number == signal.SIGXCPU:
        return out_of_time(allowed)
    if number not in (signal.SIGSEGV, signal.SIGBUS):
        return Halt.because("host-crash.division" if number == signal.SIGFPE else "host-crash.trap")
    if block:
        facts = {"call": call, "block": block.variable, "size": block.size, "free_line": block.freed_on}
        if block.is_on_device and block.kind is not MemoryKind.MANAGED:
            return Halt.because("device-pointer-on-host.followed", block.location, **facts)
        if block.is_freed:
            return Halt.because("host-crash.after-free", block.freed_on, **facts)
        return Halt.because("host-crash.outside", block.location, **facts)
    if address in limits.GUARDED_HEAP:
        return Halt.because("host-crash.heap", call=call)
    if address < _PROGRAM_START:
        return Halt.because("host-crash.null", call=call, mib=allowed.host_bytes >> 20)
    if address >> 32 in _NEVER_SET:
        return Halt.because("host-crash.unset-pointer", call=call)
    if address in limits.STACK:
        return Halt.because("host-crash.stack", call=call, mib=limits.STACK_BYTES // limits.MIB)
    return Halt.because("host-crash.bad-pointer", call=call)
