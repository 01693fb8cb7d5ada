"""The host half of a submission: its object file, linked against our runtime in place of cudart."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from worker.compile.steps import BuildOutput, BuildStep
from worker.compile.toolchain import Toolchain
from worker.model import limits
from worker.ptx.demangle import bare_name

PROGRAM = Path("program", "solve")
"""Within the folder of a job's builds."""
_NATIVE = Path(__file__).parents[1] / "cudart" / "native"
_CUDA = re.compile(r"(?:_*cuda|cu|cublas|curand)[A-Z]\w*")
_FORWARDED = ("abort", "__assert_fail")
_PROCESSES = ("fork", "posix_spawn", "posix_spawnp", "shm_open")
"""The sandbox refuses them, which is no mistake of a program that `run` is given."""
_REPLACED = re.compile(r"^(?:[A-Z_]+\(|extern .*[ *]__wrap_)(\w+)", re.M)
_REPLACING = ("heap.cpp", "files.cpp", "threads.cpp")
"""Each call that these define, outright or by a macro, stands in for the C library's."""
_KEPT_IN_THE_PROGRAM = ("__cudaPushCallConfiguration", "__cudaPopCallConfiguration", "cudaGraphDebugDotPrint")
_MADE_BY_THOSE = ("__warpgrade_no_configuration", "__warpgrade_describe_graph", "__warpgrade_no_host_memory")
_LINKED = "__cudaRegisterLinkedBinary"
_SHARED = re.compile(r"Compiling entry function '(\w+)'(?:(?!Compiling entry).)*?(\d+) bytes smem", re.S)
_EXIT = """
extern "C" void __real_exit(int);
extern "C" void __wrap_exit(int status) { ((void (*)(int))__warpgrade_exit)(status), __real_exit(status); }
"""
"""The judge sees who ends the program, and may then let it end."""
_TIME = """
extern "C" long clock();
extern "C" long __wrap_time(long *into) { long now = 1700000000 + clock() / 1000000; return into ? *into = now : now; }
"""
"""It counts processor time from one day, so that `srand(time(0))` gives every run of a graded program the same data."""


class Linking(NamedTuple):
    entry: str | None = None
    """The function that a harness calls. None for a whole program."""
    has_threads: bool = True
    has_our_main: bool = False
    is_graded: bool = False


def compile_flags(toolchain: Toolchain) -> list[str]:
    """Unoptimised, for its lines. What would be left to luck is made to go wrong every time."""
    hardening = ["-fstack-protector-strong", "-fstack-clash-protection"]
    hardening += ["-ftrivial-auto-var-init=pattern"] * (toolchain.host_version >= 12)
    # With a section for each function, the linker's errors name the wrong file under DWARF 5.
    sections = ["-ffunction-sections", "-fdata-sections", "-gdwarf-4"]
    return ["-c", "-g", "--resource-usage", "-Xcompiler", ",".join([*hardening, *sections])]


def static_shared(printed: str) -> dict[str, int]:
    return {kernel: int(size) for kernel, size in _SHARED.findall(printed)}


def link(
    objects: dict[str, bytes],
    linking: Linking,
    flags: Sequence[str],
    toolchain: Toolchain,
    make: Callable[..., list[BuildOutput]],
) -> tuple[bytes, tuple[str, ...]]:
    """The program, and the calls that it forwards.

    Every CUDA function links, even one that we lack. Where there is an entry, it links even if only a header promises
    it, and what only `main` reaches is left out, so that may use libraries that we lack.
    """
    entry, written, flags = linking.entry, {}, [*flags, "-pthread"]
    if entry:
        sections = f".text.{entry} .text._Z*{len(entry)}{entry}*"
        written["entry.ld"] = f"SECTIONS {{ .entry : {{ KEEP(*({sections})) }} }} INSERT AFTER .text;"
        flags.append("-Wl,-T,entry.ld,--wrap=main")
    listing = BuildStep(name="symbols", command=(str(toolchain.binutils["nm"]), "-gP", *objects), files=objects)
    symbols, runtime = make(listing, runtime_step(toolchain))
    defined = set(re.findall(r"^(\w+) [^Uw]\b", symbols.printed, re.M))
    names = [name for name in dict.fromkeys(re.findall(r"^(\w+) U\b", symbols.printed, re.M)) if name not in defined]
    linked_units = [name for name in names if name.startswith(_LINKED)]
    forwarded = (*_FORWARDED, *["exit"] * bool(entry), *["pthread_create"] * (not linking.has_threads))
    forwarded += tuple(name for name in _PROCESSES if name in names and not (entry or linking.is_graded))
    calls = [n for n in names if (_CUDA.fullmatch(n) or bare_name(n) == entry) and n not in linked_units]
    calls = [name for name in calls if name not in _KEPT_IN_THE_PROGRAM]
    calls += [*_MADE_BY_THOSE, *(f"__wrap_{name}" for name in forwarded)]
    lines = [*(f"FORWARD({n}, {call})" for n, call in enumerate(calls)), *(f"LINKED({name})" for name in linked_units)]
    if linking.is_graded:
        lines, forwarded = [*lines, _TIME], (*forwarded, "time")
    if linking.has_our_main:
        lines += [f"FORWARD({len(calls)}, __warpgrade_exit)", _EXIT]
        calls, forwarded = [*calls, "exit"], (*forwarded, "exit")
    replaced = (*forwarded, *(name for file in _REPLACING for name in _REPLACED.findall((_NATIVE / file).read_text())))
    written["calls.cpp"] = "\n".join([(_NATIVE / "forward.h").read_text(), *lines])
    command = (
        *(
            str(toolchain.host_compiler),
            "-static",
            "-w",
            "-o",
            PROGRAM.name,
            *objects,
            *runtime.products,
            "calls.cpp",
            *flags,
        ),
        "-Wl,--gc-sections,--eh-frame-hdr,--build-id=none," + ",".join(f"--wrap={name}" for name in replaced),
    )
    files = {**objects, **runtime.products, **{name: text.encode() for name, text in written.items()}}
    (linked,) = make(BuildStep(name="linked", command=command, files=files, products=(PROGRAM.name,)))
    return linked.products[PROGRAM.name], tuple(name.removeprefix("__wrap_") for name in calls)


def runtime_step(toolchain: Toolchain, name: str = "runtime") -> BuildStep:
    """It is the same for every submission, so the cache mostly has it."""
    sources = sorted(_NATIVE.glob("*.cpp"))
    command = (
        *(str(toolchain.host_compiler), "-c", "-w", "-ffunction-sections", *(path.name for path in sources)),
        f"-DGUARDED_HEAP_START={limits.GUARDED_HEAP.start}",
        f"-DGUARDED_HEAP_STOP={limits.GUARDED_HEAP.stop}",
        f"-DPROTECTED_START={limits.MAPPED.start}",
        f"-DPROTECTED_STOP={limits.MANAGED.stop}",
        f"-DSTALE_BYTE={limits.STALE}",
    )
    files = {path.name: path.read_bytes() for path in (*sources, *sorted(_NATIVE.glob("*.h")))}
    return BuildStep(name=name, command=command, files=files, products=tuple(f"{path.stem}.o" for path in sources))
