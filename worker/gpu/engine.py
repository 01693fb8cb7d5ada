"""The GPU behind the judge's engine interface."""

import io
import re
from multiprocessing.connection import Connection

from worker.errors import WarpgradeError
from worker.gpu.messages import GUARD_BYTES, LAUNCH_SECONDS, Reply, Request
from worker.judge.engine import POISON, Buffer, Contents, Ending, Launch, Outcome
from worker.report.causes import Noticed
from worker.report.findings import Code, Finding

_MAX_REPLY = 1 << 20
_SIZE_HINT = "Think about what changes with size: an index that overflows, or an array of fixed length."
_FAULTS = {
    "illegal memory access": (Code.OUT_OF_BOUNDS, "the GPU stopped at an access outside its memory"),
    "address space": (Code.OUT_OF_BOUNDS, "the GPU stopped at an access to the wrong kind of memory"),
    "stack error": (Code.OUT_OF_BOUNDS, "a thread's stack overflowed"),
    "invalid program counter": (Code.OUT_OF_BOUNDS, "the GPU stopped at a call to a bad address"),
    "misaligned address": (Code.MISALIGNED_ACCESS, "the GPU stopped at a misaligned access"),
    "assert": (Code.ASSERTION_FAILED, "an assertion failed"),
    "launch failure": (Code.ASSERTION_FAILED, "the kernel stopped itself"),
    "illegal instruction": (Code.ASSERTION_FAILED, "the GPU stopped at an instruction that it cannot run"),
    "timed out": (Code.TIME_LIMIT, "the driver ended the kernel for running too long"),
    "too many resources": (Code.API_ERROR, "the kernel needs more registers than a block of this size can have"),
    "invalid argument": (Code.API_ERROR, "the GPU refused the launch"),
}
_ASSERTION = re.compile(r"kernel\.cu:(\d{1,9}): .*Assertion `.*` failed")


def kernels_in(cubin: bytes) -> list[str]:
    from elftools.elf.elffile import ELFFile

    names = (section.name for section in ELFFile(io.BytesIO(cubin)).iter_sections())
    return [name.removeprefix(".text.") for name in names if name.startswith(".text.")]


class GpuEngine:
    def __init__(self, runner: Connection, cubin: bytes, kernel: str) -> None:
        self._runner, self._cubin, self._kernel = runner, cubin, kernel
        self._buffers: dict[int, Buffer] = {}

    def reset(self) -> None:
        self._buffers.clear()
        self._must(Request(action="load", kernel=self._kernel), self._cubin)

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        address = self._must(Request(action="allocate", size=buffer.size + 2 * GUARD_BYTES)).address + GUARD_BYTES
        if data:
            self._must(Request(action="write", address=address), data)
        self._buffers[address] = buffer
        return address

    def read(self, address: int) -> Contents:
        return Contents(self._bytes(address, self._buffers[address].size))

    def launch(self, launch: Launch) -> Outcome:
        reply = self._ask(Request(action="launch", **dict(launch)))
        if reply.timed_out:
            finding = Finding(
                code=Code.TIME_LIMIT,
                title="the kernel runs past the limit",
                message=f"It was still running after {LAUNCH_SECONDS} seconds on the GPU.",
                hint="Look for a loop that does not end at this size, or for threads that all queue for one place.",
            )
            return Outcome(Ending.ENDLESS, (Noticed(finding=finding),))
        findings = [_fault(reply.error, reply.printed)] if reply.error else self._overruns()
        noticed = tuple(Noticed(finding=finding) for finding in findings)
        return Outcome(Ending.FAULTED if findings else Ending.FINISHED, noticed, reply.printed)

    def _overruns(self) -> list[Finding]:
        for address, buffer in self._buffers.items():
            for start, side in ((address + buffer.size, "past the end"), (address - GUARD_BYTES, "before the start")):
                if self._bytes(start, GUARD_BYTES).count(POISON) < GUARD_BYTES:
                    finding = Finding(
                        code=Code.OUT_OF_BOUNDS,
                        title=f"out-of-bounds write of `{buffer.name}`",
                        message=f"On the GPU, the kernel wrote {side} of `{buffer.name}`.",
                        hint="What keeps every index between 0 and the size?",
                    )
                    return [finding]
        return []

    def _bytes(self, address: int, size: int) -> bytes:
        self._must(Request(action="read", address=address, size=size))
        return self._runner.recv_bytes(size)

    def _must(self, request: Request, data: bytes | None = None) -> Reply:
        reply = self._ask(request, data)
        if reply.error:
            raise WarpgradeError(f"The GPU failed: {reply.error}")
        return reply

    def _ask(self, request: Request, data: bytes | None = None) -> Reply:
        try:
            self._runner.send_bytes(request.model_dump_json().encode())
            if data is not None:
                self._runner.send_bytes(data)
            return Reply.model_validate_json(self._runner.recv_bytes(_MAX_REPLY))
        except (EOFError, OSError):
            raise WarpgradeError("The process that drives the GPU ended without an answer.") from None


def _fault(error: str, printed: str) -> Finding:
    """Only the errors that a kernel can cause are the student's. An ECC error, say, is ours."""
    for words, (code, title) in _FAULTS.items():
        if words in error:
            assertion = _ASSERTION.search(printed) if code is Code.ASSERTION_FAILED else None
            return Finding(
                code=code,
                line=int(assertion[1]) if assertion else None,
                title=title,
                message=f"The driver said: {error.partition('failed: ')[2] or error}.",
                hint=_SIZE_HINT,
            )
    raise WarpgradeError(f"The GPU failed: {error}")
