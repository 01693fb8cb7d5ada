"""Builds a whole program: each file apart, its device code once more under -G, and then one link."""

import os
import re
from pathlib import Path

from worker.compile import diagnostics, host, unset
from worker.compile.builds import unwrapped
from worker.compile.card_link import link_for_card
from worker.compile.includes import gather, name_of
from worker.compile.steps import BuildOutput, BuildStep, Compiler
from worker.model.builds import Builds, HostBuild
from worker.model.errors import StudentError
from worker.model.program import ProgramJob
from worker.model.raw_findings import RawFinding
from worker.model.source import locate
from worker.ptx.linking import Unit, link_units

_HEADERS = Path(__file__).parents[1] / "cudart" / "include"
_OBJECT = "unit.o"
_LACKING = re.compile(
    r"^(?P<file>[^\n:]+):(?P<line>\d{1,9}):\d+: fatal error: "
    r"(?P<header>(?:cu(?:blas|rand|fft|sparse|solver|dnn|tensor|file|dla)|npp|nccl|nvrtc|nvml|nvjpeg|mpi|GL/)"
    r"[\w./]*): No such",
    re.M,
)


def build_program(job: ProgramJob, compiler: Compiler, root: Path, *, at_once: int, card: str | None = None) -> Builds:
    """`card` is the architecture to build a cubin for. Raises StudentError for the program's mistakes."""
    sources = {name: unwrapped(text) for name, text in gather(job).items()}
    # Deep enough that `../../Common` still lies within the step's folder.
    depth = max(
        name.count("../") for name in (*sources, *(f"{name_of(f, job.folder)}/" for f in job.flags.include_folders), "")
    )
    here = Path("tree", *job.folder.resolve().parts[len(job.folder.resolve().parts) - depth :])
    files = {os.path.normpath(here / name): _with_name(name, text) for name, text in sources.items()}
    files |= {f"ours/{path.relative_to(_HEADERS)}": path.read_bytes() for path in _HEADERS.rglob("*.h")}

    def make(*steps: BuildStep) -> list[BuildOutput]:
        made = []
        for start in range(0, len(steps), at_once):
            made += compiler.run(root, *steps[start : start + at_once])
            if (last := made[-1]).status:
                raise StudentError(*_explain(last, sources))
        return made

    cuda = [number for number, file in enumerate(job.files) if file.suffix == ".cu"]
    steps = [_step(job, compiler, number, here, files) for number in range(len(job.files))]
    steps += [_step(job, compiler, number, here, files, is_checked=True) for number in cuda]
    *made, _ = make(*steps, host.runtime_step(compiler.toolchain).model_copy(update={"name": "ahead"}))
    units, checked = made[: len(job.files)], dict(zip(cuda, made[len(job.files) :], strict=True))
    for number, unit in checked.items():
        kept = {name: unset.with_unset_kept(text, unit.printed, name) for name, text in sources.items()}
        if kept != sources:
            changed = files | {os.path.normpath(here / name): _with_name(name, text) for name, text in kept.items()}
            step = _step(
                job, compiler, number, here, changed | {unset.HEADER_NAME: unset.HEADER.encode()}, is_checked=True
            )
            update = {"name": f"kept{number}", "command": (*step.command, "-include", unset.HEADER_NAME)}
            (again,) = compiler.run(root, step.model_copy(update=update))
            checked[number] = unit if again.status else again
    objects = {f"unit{number}.o": unit.products[_OBJECT] for number, unit in enumerate(units)}
    program, calls = host.link_program(objects, job.flags.for_linker, compiler.toolchain, make)
    path, printed = root / host.PROGRAM, "\n".join(unit.printed for unit in units)
    path.parent.mkdir()
    path.write_bytes(program)
    path.chmod(0o500)
    both = [
        Unit(*(each[n].products[f"unit{n}.ptx"].decode(errors="replace") for each in (checked, units))) for n in cuda
    ]
    linked = link_units(both, is_relocatable=job.flags.is_relocatable)
    optimised = [unit.optimised for unit in linked]
    return Builds(
        files=tuple(sources),
        checked="\n".join(unit.checked for unit in linked),
        optimised="\n".join(optimised),
        cubin=link_for_card(optimised, card, compiler.toolchain, make) if card and cuda else None,
        host=HostBuild(
            program=path,
            calls=calls,
            static_shared=host.static_shared(printed),
            sources=sources,
            cudart=compiler.toolchain.cudart,
        ),
        warnings=tuple(diagnostics.warnings(printed, sources)),
    )


def _with_name(name: str, text: str) -> bytes:
    """So that `__FILE__`, errors and debug information all have the path that the command gave."""
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    return f'#line 1 "{escaped}"\n{text}\n'.encode()


def _step(
    job: ProgramJob, compiler: Compiler, number: int, here: Path, files: dict[str, bytes], *, is_checked: bool = False
) -> BuildStep:
    """nvcc hands its file's name to a shell, so it is given one of ours, which includes the program's."""
    flags, toolchain, file = job.flags, compiler.toolchain, job.files[number]
    folders = [*(os.path.normpath(here / name_of(each, job.folder)) for each in flags.include_folders), "ours"]
    own, is_cuda = f"unit{number}{file.suffix}", file.suffix == ".cu"
    command = [str(toolchain.nvcc), own, *toolchain.flags()]
    command += ["-ptx", "-G", "-U__CUDACC_DEBUG__"] if is_checked else ["-o", _OBJECT, *host.compile_flags(toolchain)]
    command += [each for each in flags.for_all if file.suffix != ".c" or not each.startswith("-std=")]
    # Thrust and CUB would take our few lines of NVTX for the whole of it.
    command += ["-DCCCL_DISABLE_NVTX", *(f"-I{folder}" for folder in folders)]
    if is_cuda:
        command += [f"-arch=compute_{flags.architecture}", *flags.for_cuda, *["-rdc=true"] * flags.is_relocatable]
        command += [f"--frandom-seed={number + 1}"]  # Or private names could differ between the builds.
        command += [] if is_checked else [f"-code=sm_{flags.architecture}", "-lineinfo", "--keep"]
    include = f'#include "{os.path.normpath(here / name_of(file, job.folder))}"\n'
    products = (*[_OBJECT] * (not is_checked), *[f"unit{number}.ptx"] * is_cuda)
    name = f"checked{number}" if is_checked else f"unit{number}"
    return BuildStep(name=name, command=tuple(command), files=files | {own: include.encode()}, products=products)


def _explain(failed: BuildOutput, sources: dict[str, str]) -> list[RawFinding]:
    if lacking := _LACKING.search(failed.printed):
        location = locate(lacking["file"], int(lacking["line"]), sources)
        return [RawFinding.of("unsupported.library", location, header=lacking["header"])]
    return diagnostics.explain_failure(failed.printed, failed.status, failed.cpu_seconds, sources)
