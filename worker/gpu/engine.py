"""The GPU behind the judge's engine interface."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

from worker.errors import WarpgradeError
from worker.gpu import bulk
from worker.gpu.messages import GUARD_BYTES, LAUNCH_SECONDS, Reply, Request
from worker.judge.engine import POISON, Buffer, Contents, Ending, Launch, Outcome, Texture, present
from worker.report.causes import Noticed
from worker.report.findings import Code, Finding
from worker.report.timing import KernelFacts
from worker.simulate.ptx.demangle import bare_name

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


def _symbols_in(cubin: bytes) -> set[str]:
    from elftools.elf.elffile import ELFFile

    table: Any = ELFFile(io.BytesIO(cubin)).get_section_by_name(".symtab")
    return {symbol.name for symbol in table.iter_symbols()}


class GpuEngine:
    def __init__(self, runner: Connection, cubin: bytes, *, timed: bool = False) -> None:
        self._timed = timed
        self.milliseconds = 0.0
        """Of the launches, if they are timed."""
        self.kernels: dict[str, KernelFacts] = {}
        self._runner, self._cubin, self._symbols = runner, cubin, _symbols_in(cubin)
        self._buffers: dict[int, Buffer] = {}

    def reset(self) -> None:
        self._buffers.clear()
        self._must(Request(action="load", size=len(self._cubin)), self._cubin)

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        address = self._must(Request(action="allocate", size=buffer.size + 2 * GUARD_BYTES)).address + GUARD_BYTES
        if data:
            self.write(address, data)
        self._buffers[address] = buffer
        return address

    def bind(self, texture: Texture, data: bytes) -> int:
        return self._must(Request(action="bind", texture=texture, size=len(data)), data).address

    def copy_gb_per_second(self) -> float:
        return self._must(Request(action="bandwidth", timed=True)).figure

    def free(self, address: int) -> None:
        del self._buffers[address]
        self._must(Request(action="free", address=address - GUARD_BYTES))

    def locate(self, symbol: str) -> int:
        return self._must(Request(action="locate", symbol=present(symbol, self._symbols))).address

    def write(self, address: int, data: bytes) -> None:
        self._must(Request(action="write", address=address, size=len(data)), data)

    def copy(self, target: int, source: int, size: int) -> None:
        self._must(Request(action="copy", address=target, source=source, size=size))

    def read(self, address: int, size: int) -> Contents:
        return Contents(self._bytes(address, size))

    def launch(self, launch: Launch) -> Outcome:
        packed = b""
        for argument, alignment in zip(launch.arguments, launch.alignments, strict=True):
            packed += bytes(-len(packed) % alignment) + argument
        reply = self._ask(
            Request(
                action="launch",
                symbol=present(launch.kernel, self._symbols),
                grid=launch.grid,
                block=launch.block,
                shared_bytes=launch.shared_bytes,
                arguments=packed,
                timed=self._timed,
                with_facts=self._timed and launch.kernel not in self.kernels,
            )
        )
        self.milliseconds += reply.figure
        if reply.facts:
            self.kernels[launch.kernel] = reply.facts.model_copy(update={"name": bare_name(launch.kernel)})
        if reply.timed_out:
            finding = Finding(
                code=Code.TIME_LIMIT,
                title="the kernel runs past the limit",
                message=f"It was still running when the case had used {LAUNCH_SECONDS} seconds on the GPU.",
                hint="Look for a loop that does not end at this size, or for threads that all queue for one place.",
            )
            return Outcome(Ending.ENDLESS, (Noticed(finding=finding),))
        findings = [_fault(reply.error, reply.printed)] if reply.error else self._overruns(packed)
        noticed = tuple(Noticed(finding=finding) for finding in findings)
        return Outcome(Ending.FAULTED if findings else Ending.FINISHED, noticed, reply.printed)

    def _overruns(self, arguments: bytes) -> list[Finding]:
        """Host code may have thousands of buffers, so of its own only those that the kernel was given are looked at."""
        given = [int.from_bytes(arguments[at : at + 8], "little") for at in range(0, len(arguments), 8)]
        for address, buffer in self._buffers.items():
            if buffer.is_students and not any(0 <= word - address <= buffer.size for word in given):
                continue
            name = f"`{buffer.name}`" if buffer.name else "memory from `cudaMalloc`"
            for start, side in ((address + buffer.size, "past the end"), (address - GUARD_BYTES, "before the start")):
                if self._bytes(start, GUARD_BYTES).count(POISON) < GUARD_BYTES:
                    finding = Finding(
                        code=Code.OUT_OF_BOUNDS,
                        related_lines=(buffer.line,) if buffer.line else (),
                        title=f"out-of-bounds write of {name}",
                        message=f"On the GPU, the kernel wrote {side} of {name}.",
                        hint="What keeps every index between 0 and the size?",
                    )
                    return [finding]
        return []

    def _bytes(self, address: int, size: int) -> bytes:
        self._must(Request(action="read", address=address, size=size))
        with _runner_alive():
            return bulk.receive(self._runner, size)

    def _must(self, request: Request, data: bytes | None = None) -> Reply:
        reply = self._ask(request, data)
        if reply.error:
            raise WarpgradeError(f"The GPU failed: {reply.error}")
        return reply

    def _ask(self, request: Request, data: bytes | None = None) -> Reply:
        with _runner_alive():
            self._runner.send_bytes(request.model_dump_json().encode())
            if data is not None:
                bulk.send(self._runner, data)
            return Reply.model_validate_json(self._runner.recv_bytes(_MAX_REPLY))


@contextmanager
def _runner_alive() -> Iterator[None]:
    try:
        yield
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
