"""The GPU behind the judge's engine interface."""

import io
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from worker.engine import POISON, Buffer, Contents, DeviceSettings, Ending, Footprint, Launch, NoRoom, Outcome, present
from worker.gpu import bulk
from worker.gpu.messages import GUARD_BYTES, CardLimits, Reply, Request
from worker.model import limits
from worker.model.errors import WarpgradeError
from worker.model.findings import Code
from worker.model.raw_findings import RawFinding, Variable
from worker.model.source import MAIN_FILE, locate
from worker.model.textures import Texture
from worker.model.timing import KernelFacts
from worker.ptx.demangle import bare_name, managed_behind, pointer_to_managed

_MAX_REPLY = 64 * limits.MIB
_MANAGED_GAP = 1024 * limits.MIB
_USUAL_LIMITS = CardLimits()
_FAULTS = {
    "illegal memory access": Code.OUT_OF_BOUNDS,
    "address space": Code.OUT_OF_BOUNDS,
    "stack error": Code.OUT_OF_BOUNDS,
    "invalid program counter": Code.OUT_OF_BOUNDS,
    "misaligned address": Code.MISALIGNED_ACCESS,
    "assert": Code.ASSERTION_FAILED,
    "launch failure": Code.ASSERTION_FAILED,
    "illegal instruction": Code.ASSERTION_FAILED,
    "timed out": Code.TIME_LIMIT,
    "too many resources": Code.API_ERROR,
    "invalid argument": Code.API_ERROR,
}
_ASSERTION = re.compile(r"^([^\n:]{1,400}):(\d{1,9}): .*Assertion `.*` failed", re.M)


def _symbols_in(cubin: bytes) -> set[str]:
    from elftools.elf.elffile import ELFFile

    table: Any = ELFFile(io.BytesIO(cubin)).get_section_by_name(".symtab")
    return {symbol.name for symbol in table.iter_symbols()}


class GpuEngine:
    def __init__(
        self,
        runner: Connection,
        cubin: bytes,
        files: Collection[str] = (MAIN_FILE,),
        *,
        timed: bool = False,
        card_limits: CardLimits = _USUAL_LIMITS,
    ) -> None:
        """`files` are the student's."""
        self._timed, self._files, self._limits = timed, files, card_limits
        self.milliseconds = 0.0
        """Of the launches, if they are timed."""
        self.kernels: dict[str, KernelFacts] = {}
        self._runner, self._cubin, self._symbols = runner, cubin, _symbols_in(cubin)
        self._buffers: dict[int, Buffer] = {}
        self._managed_variables: dict[str, int | None] = {}
        self._managed_end = limits.MANAGED.start

    def reset(self) -> None:
        self._buffers.clear()
        self._managed_variables = dict.fromkeys(filter(None, map(managed_behind, sorted(self._symbols))))
        self._managed_end = limits.MANAGED.start
        self._must(Request(action="load", size=len(self._cubin), limits=self._limits), self._cubin)

    def allocate(self, buffer: Buffer, data: bytes | None, *, at: int | None = None) -> int:
        """`at` is where a managed buffer has to lie."""
        if buffer.is_managed:
            address = self._map(buffer.size, at)
        else:
            address = self._must(Request(action="allocate", size=buffer.size + 2 * GUARD_BYTES)).address + GUARD_BYTES
        if data:
            self.write(address, data)
        self._buffers[address] = buffer
        return address

    def _map(self, size: int, at: int | None) -> int:
        """Before it lies no memory at all, so it has guard bytes only after it."""
        address = at or self._managed_end + 1 + -(self._managed_end + 1) % _MANAGED_GAP
        self._managed_end = max(self._managed_end, address + size + GUARD_BYTES)
        if self._managed_end not in limits.MANAGED:
            raise NoRoom
        return self._must(Request(action="allocate", address=address, size=size + GUARD_BYTES)).address

    def bind(self, texture: Texture) -> int:
        return self._must(Request(action="bind", texture=texture)).address

    def unbind(self, handle: int) -> None:
        self._must(Request(action="unbind", address=handle))

    def copy_gb_per_second(self) -> float:
        return self._must(Request(action="bandwidth", timed=True)).figure

    def free(self, address: int) -> None:
        is_managed = self._buffers.pop(address).is_managed
        self._must(Request(action="free", address=address - GUARD_BYTES * (not is_managed)))

    def locate(self, symbol: str, *, at: int | None = None) -> int:
        """`at` is where it has to lie, if it is managed."""
        own = present(symbol, self._symbols)
        if placed := self._managed_variables.get(own):
            return placed
        found = self._must(Request(action="locate", symbol=own))
        if own not in self._managed_variables:
            return found.address
        self._managed_variables[own] = address = self._map(found.size, at)
        self.copy(address, found.address, found.size)
        pointer = self._must(Request(action="locate", symbol=pointer_to_managed(own)))
        self.write(pointer.address, address.to_bytes(pointer.size, "little"))
        return address

    def write(self, address: int, data: bytes) -> None:
        self._must(Request(action="write", address=address, size=len(data)), data)

    def scatter(self, where: Footprint, data: bytes, error: RawFinding | None = None) -> None:
        if where.bits:
            chosen = np.unpackbits(np.frombuffer(where.bits, np.uint8), count=len(data), bitorder="little")
            new, old = (np.frombuffer(each, np.uint8) for each in (data, self._bytes(where.address, len(data))))
            data = np.where(chosen, new, old).tobytes()
        self.write(where.address, data)

    def copy(self, target: int, source: int, size: int) -> None:
        self._must(Request(action="copy", address=target, source=source, size=size))

    def read(self, address: int, size: int) -> Contents:
        return Contents(self._bytes(address, size))

    def _with_own_symbols(self, settings: DeviceSettings) -> DeviceSettings:
        allowances = tuple((present(kernel, self._symbols), size) for kernel, size in settings.shared_allowances)
        return settings.model_copy(update={"shared_allowances": allowances})

    def launch(self, launch: Launch) -> Outcome:
        for symbol in self._managed_variables:
            self.locate(symbol)
        packed, offsets = b"", []
        for argument, alignment in zip(launch.arguments, launch.alignments, strict=True):
            packed += bytes(-len(packed) % alignment) + argument
            offsets.append(len(packed) - len(argument))
        reply = self._ask(
            Request(
                action="launch",
                symbol=present(launch.kernel, self._symbols),
                grid=launch.grid,
                block=launch.block,
                shared_bytes=launch.shared_bytes,
                arguments=packed,
                offsets=tuple(offsets),
                is_cooperative=launch.is_cooperative,
                device=launch.device and self._with_own_symbols(launch.device),
                timed=self._timed,
                with_facts=self._timed and launch.kernel not in self.kernels,
            )
        )
        self.milliseconds += reply.figure
        if reply.facts:
            self.kernels[launch.kernel] = reply.facts.model_copy(update={"name": bare_name(launch.kernel)})
        if reply.timed_out:
            return Outcome(Ending.ENDLESS, (RawFinding.of("time-limit.on-card", seconds=int(self._limits.seconds)),))
        findings = [_fault(reply.error, reply.printed, self._files)] if reply.error else self._overruns(packed)
        ending = Ending.FAULTED if findings else Ending.FINISHED
        return Outcome(ending, tuple(findings), reply.printed, may_write_anywhere=True)

    def _overruns(self, arguments: bytes) -> list[RawFinding]:
        """Host code may have thousands of buffers, so of its own only those that the kernel was given are looked at."""
        given = [int.from_bytes(arguments[at : at + 8], "little") for at in range(0, len(arguments), 8)]
        for address, buffer in self._buffers.items():
            if buffer.is_students and not any(0 <= word - address <= buffer.size for word in given):
                continue
            for start in (address + buffer.size, *[address - GUARD_BYTES] * (not buffer.is_managed)):
                if self._bytes(start, GUARD_BYTES).count(POISON) < GUARD_BYTES:
                    facts = {
                        "variable": Variable.allocated(buffer.name, buffer.location),
                        "is_past_end": start >= address,
                    }
                    return [RawFinding.of("out-of-bounds.guard", None, buffer.location, **facts)]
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


def _fault(error: str, printed: str, files: Collection[str]) -> RawFinding:
    """Only the errors that a kernel can cause are the student's. An ECC error, say, is ours."""
    for words, code in _FAULTS.items():
        if words in error:
            assertion = _ASSERTION.search(printed) if code is Code.ASSERTION_FAILED else None
            text = error.partition("failed: ")[2] or error
            return RawFinding.of(
                f"{code}.driver",
                locate(assertion[1], int(assertion[2]), files) if assertion else None,
                fault=words,
                text=text,
            )
    raise WarpgradeError(f"The GPU failed: {error}")
