"""The host half of a submission: its object file, linked against our runtime in place of cudart."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from worker.compile.steps import BuildOutput, BuildStep
from worker.compile.toolchain import Toolchain
from worker.model import limits
from worker.ptx.demangle import bare_name

PROGRAM = Path("program", "solve")
"""Within the folder of a job's builds."""
OBJECT = "kernel.o"
_NATIVE = Path(__file__).parents[1] / "cudart" / "native"
_CUDA = re.compile(r"(?:_*cuda|cu|cublas|curand)[A-Z]\w*")
_FORWARDED = ("abort", "__assert_fail")
_NOT_FOR_AN_ENTRY = ("exit", "pthread_create")
_REPLACED = ("malloc", "calloc", "realloc", "free", "fread", "fwrite", "read", "write")
_LINKED = "__cudaRegisterLinkedBinary"
_SHARED = re.compile(r"Compiling entry function '(\w+)'(?:(?!Compiling entry).)*?(\d+) bytes smem", re.S)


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
    student: bytes, entry: str, toolchain: Toolchain, make: Callable[..., list[BuildOutput]]
) -> tuple[bytes, tuple[str, ...]]:
    """The program, and the calls that it forwards.

    What only `main` reaches is left out, so it may use libraries that we lack. Every CUDA function links, even one
    that we lack, and so does the entry that `solve.h` promises.
    """
    sections = f".text.{entry} .text._Z*{len(entry)}{entry}*"
    script = f"SECTIONS {{ .entry : {{ KEEP(*({sections})) }} }} INSERT AFTER .text;"
    flags = ("-Wl,-T,entry.ld,--wrap=main",)
    return _link({OBJECT: student}, toolchain, make, flags, {"entry.ld": script}, entry)


def link_program(
    objects: dict[str, bytes], flags: Sequence[str], toolchain: Toolchain, make: Callable[..., list[BuildOutput]]
) -> tuple[bytes, tuple[str, ...]]:
    """The same for a whole program, which has its own `main`, and may start threads and exit."""
    return _link(objects, toolchain, make, ("-pthread", *flags), {}, None)


def _link(
    objects: dict[str, bytes],
    toolchain: Toolchain,
    make: Callable[..., list[BuildOutput]],
    flags: Sequence[str],
    written: dict[str, str],
    entry: str | None,
) -> tuple[bytes, tuple[str, ...]]:
    listing = BuildStep(name="symbols", command=(str(toolchain.binutils["nm"]), "-gP", *objects), files=objects)
    symbols, runtime = make(listing, runtime_step(toolchain))
    defined = set(re.findall(r"^(\w+) [^Uw]\b", symbols.printed, re.M))
    names = [name for name in dict.fromkeys(re.findall(r"^(\w+) U\b", symbols.printed, re.M)) if name not in defined]
    linked_units = [name for name in names if name.startswith(_LINKED)]
    forwarded = (*_FORWARDED, *(_NOT_FOR_AN_ENTRY if entry else ()))
    calls = [n for n in names if (_CUDA.fullmatch(n) or bare_name(n) == entry) and n not in linked_units]
    calls += [f"__wrap_{name}" for name in forwarded]
    lines = [*(f"FORWARD({n}, {call})" for n, call in enumerate(calls)), *(f"LINKED({name})" for name in linked_units)]
    written = written | {"calls.cpp": "\n".join([(_NATIVE / "forward.h").read_text(), *lines])}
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
        "-Wl,--gc-sections,--eh-frame-hdr,--build-id=none,"
        + ",".join(f"--wrap={name}" for name in (*forwarded, *_REPLACED)),
    )
    files = {**objects, **runtime.products, **{name: text.encode() for name, text in written.items()}}
    (linked,) = make(BuildStep(name="linked", command=command, files=files, products=(PROGRAM.name,)))
    return linked.products[PROGRAM.name], tuple(name.removeprefix("__wrap_") for name in calls)


def runtime_step(toolchain: Toolchain) -> BuildStep:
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
    files = {path.name: path.read_bytes() for path in sources}
    return BuildStep(name="runtime", command=command, files=files, products=tuple(f"{path.stem}.o" for path in sources))
