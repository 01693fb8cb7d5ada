"""What is known of the student's host code before it runs."""

import ctypes
import re
from dataclasses import dataclass
from functools import cached_property

from worker.cudart.debug_info import HostDebugInfo
from worker.cudart.launcher import Launcher
from worker.model.builds import HostBuild
from worker.model.limits import HostLimits
from worker.model.source import Location
from worker.ptx.syntax import Module

_ALLOCATION = re.compile(r"\bcuda\w*(?:[aA]lloc|HandleCreate)\w*[^&;,]{1,60}&[ (]*(\w[\w.\[\]>-]{0,40})")
_OVERLAPS = re.compile("StreamCreate|Graph|Managed|MallocHost|HostAlloc|HostRegister|_pt[sd][zs]$")
_NO_CODE = re.compile(r'//.*|/\*[\s\S]*?\*/|"(?:[^"\\\n]|\\.)*"')
_FLAGS = re.compile(
    r"\b(?:volatile|_?_?[aA]tomic|atomic_\w+|__atomic_\w+|__sync_\w+|future|promise|packaged_task|async|latch|barrier\s*<"
    r"|std::barrier|\w+_semaphore|call_once|pthread_(?:once|spin|\w+join)\w*|omp_\w+_lock"
    r"|omp\s+(?:flush|task\w*|ordered|teams)|copyprivate)\b"
)
_SPIN = re.compile(
    r"\s*(?:do\s*\{\s*\}\s*)?while\s*\([^;{]*\)\s*"
    r"(?:;|\{\s*\}|\{?\s*(?:continue|[\w:]*(?:sleep\w*|yield|pause)\(|\w+\+\+;\s*\}))|.*\.wait\("
)
_ATOMIC_BUILT_IN = re.compile(r"\b(?:__atomic_(?:load|store)\w*|atomic_(?:load|store)\w*|__sync_lock_release)\s*\(")
_OPENMP_ATOMIC = re.compile(r"\s*#\s*pragma\s+omp\s+atomic\b")
_HOST_SWAP = re.compile(r"(?:compare_and_swap|compare_exchange)\w*\s*\(([^;]*)")
_SETS = re.compile(r"\b(\w+)\s*=(?!=)\s*(\w*)")
_DEVICE_SWAP = re.compile(r"\batomicCAS|atomic_compare_exchange|\batom\.[\w.]*cas\b")
_BEGINS_STATEMENT = re.compile(r"(?:^|[):,]|\belse|\bdo)\s*$")
_ASSIGNS = re.compile(r"(\w+)\s*=\s*$")
_NEARBY_LINES = 8


@dataclass(frozen=True)
class HostProgram:
    build: HostBuild
    debug: HostDebugInfo
    entry: int | None
    """Where a harness starts it. None for a program that is not being graded."""
    entry_name: str
    module: Module
    """The device code that was compiled with it, whose symbols it uses."""
    architecture: int
    launcher: Launcher
    limits: HostLimits

    @cached_property
    def may_overlap(self) -> bool:
        """Whether anything can run beside a kernel. Only then is it worth knowing which bytes each touches."""
        return any(_OVERLAPS.search(call) for call in self.build.calls) or "cudaStreamPerThread" in self._code

    @cached_property
    def uses_flags(self) -> bool:
        """Whether it may hand over between threads, or to a running kernel, with no call that we could see."""
        return self.may_overlap and bool(_FLAGS.search(self._code))

    def spins_on(self, location: Location | None) -> bool:
        """Whether this line does nothing but wait for a flag."""
        if not location or not self.uses_flags:
            return False
        lines = self._texts[location.file][location.line - 1 : location.line + 3]
        return bool(_SPIN.match(_NO_CODE.sub(" ", "\n".join(lines)[:1000])))

    def uses_atomic_on(self, location: Location | None) -> bool:
        """Whether this line loads or stores atomically, or reads what a compare-and-swap is to expect."""
        if not location:
            return False
        lines, at = self._texts[location.file], location.line - 1
        text = _NO_CODE.sub(" ", "\n".join(lines[at : at + _NEARBY_LINES])[:1000])
        is_marked = _ATOMIC_BUILT_IN.search(text.partition("\n")[0]) or (at and _OPENMP_ATOMIC.match(lines[at - 1]))
        return bool(is_marked) or _seeds_swap(text)

    @cached_property
    def device_compares_and_swaps(self) -> bool:
        return any(map(_DEVICE_SWAP.search, self.build.sources.values()))

    def uses_result(self, location: Location | None, call: str) -> bool:
        """Whether the program looks at what this line's call returns. One in a macro or a library is taken to."""
        if not location or call == "launch":
            return False
        lines, line = self._texts[location.file], location.line
        before, after = (
            _NO_CODE.sub(" ", "\n".join(part)) for part in (lines[max(0, line - _NEARBY_LINES) : line], lines[line:])
        )
        own_line = before.rfind("\n")
        calls = [
            each for each in re.finditer(rf"\b{call}\w*", before) if ";" not in before[each.end() : max(0, own_line)]
        ]
        return all(_is_used(before[: each.start()], f"{before[each.end() :]}\n{after}") for each in calls)

    def allocated_on(self, location: Location | None) -> str:
        """The pointer that this line allocates, if the text shows one. It is only ever a name in a message."""
        text = self._texts[location.file][location.line - 1 : location.line] if location else []
        names = _ALLOCATION.findall("".join(text)[:400])
        return str(names[0]) if len(names) == 1 else ""

    def error_text(self, function: str, code: int) -> bytes:
        """From cudart's own `cudaGetErrorName` or `cudaGetErrorString`, which need no driver."""
        return bytes(ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_int)((function, self._cudart))(code))

    @cached_property
    def _code(self) -> str:
        return _NO_CODE.sub(" ", "\n".join(self.build.sources.values()))

    @cached_property
    def _texts(self) -> dict[str, list[str]]:
        return {path: text.split("\n") for path, text in self.build.sources.items()}

    @cached_property
    def _cudart(self) -> ctypes.CDLL:
        return ctypes.CDLL(str(self.build.cudart))


def _seeds_swap(text: str) -> bool:
    """Whether its first line sets a variable that is then given to a compare-and-swap, itself or as a copy."""
    seeds = {name for name, _ in _SETS.findall(text.partition("\n")[0])}
    seeds |= {name for name, value in _SETS.findall(text) if value in seeds}
    return any(seeds & set(re.findall(r"\w+", arguments)) for arguments in _HOST_SWAP.findall(text))


def _is_used(before: str, after: str) -> bool:
    """Whether the call between these two texts has its value looked at."""
    head, (tail, _, rest) = re.split("[;{}]", before)[-1], after.partition(";")
    if head.count("(") > head.count(")") or tail.count(")") > tail.count("("):
        return True
    if assigned := _ASSIGNS.search(head):
        return bool(re.search(rf"\b{assigned[1]}\b(?!\s*=[^=])", rest))
    return not (_BEGINS_STATEMENT.search(head) and tail.rstrip().endswith(")"))
