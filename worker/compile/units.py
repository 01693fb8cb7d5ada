"""Builds source files apart, each one's device code once more under -G, and joins them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, NoReturn

from worker.compile import diagnostics, host, unset
from worker.compile.card_link import has_managed_variables, link_for_card
from worker.compile.for_card import CardBuild
from worker.compile.steps import FOR_CARD, BuildOutput, BuildStep, Compiler
from worker.model.builds import Builds, HostBuild
from worker.model.errors import ExerciseError, StudentError
from worker.model.program import BuildFlags
from worker.model.raw_findings import RawFinding
from worker.model.source import MAIN_FILE
from worker.ptx.linking import Unit, link_units

_HEADERS = Path(__file__).parents[1] / "cudart" / "include"
_OBJECT, _CARDS_PTX, _CUBIN = "unit.o", "kernel.ptx", "kernel.cubin"
_KEEPING_LINES = "-Xcompiler=-fno-inline,-fno-optimize-sibling-calls"
"""Under `-O`, each call would otherwise lose the line that makes it."""
_NO_NVTX = "-DCCCL_DISABLE_NVTX"
"""Thrust and CUB would take our few lines of NVTX for the whole of it."""
_WRAPPING = re.compile(
    r"""
      \A\s*%%(?:writefile|file|cuda|cu)\b.*                                 # A notebook's cell magic
    | ^[ \t]*```[\w+]*[ \t]*$                                               # A Markdown fence
    | ^[ \t]*\#[ \t]*(?:line[ \t]+)?\d+(?:[ \t]+"[^"\n]*"[ \t\d]*)?[ \t]*$  # It would renumber the student's lines
    | \x1a(?=\s*\Z)                                                         # The end-of-file mark of DOS
    """,
    re.M | re.X,
)


def unwrapped(source: str) -> str:
    """Without what notebooks, chats and editors leave round code. Every line stays where it was."""
    return _WRAPPING.sub(lambda match: "\n" * match[0].count("\n"), source)


class SourceFile(NamedTuple):
    name: str
    """What `__FILE__`, errors and debug information call it."""
    text: str

    def encoded(self) -> bytes:
        escaped = self.name.replace("\\", "\\\\").replace('"', '\\"')
        return f'#line 1 "{escaped}"\n{self.text}\n'.encode()


@dataclass(frozen=True)
class SourceUnit:
    """One file to compile, and all that the compiler can read meanwhile, by their paths in its folder."""

    path: str
    files: dict[str, SourceFile]
    include_folders: tuple[str, ...] = ()
    binary: dict[str, bytes] = field(default_factory=dict)
    has_students_code: bool = True
    hidden_folder: str = ""
    """Where it has private files beside the student's. The compiler's own files go there too, and the assembler, which
    can embed any file, runs apart."""

    @property
    def is_cuda(self) -> bool:
        return self.path.endswith(".cu")


@dataclass(frozen=True)
class Build:
    """Its methods raise StudentError for the mistakes in the code."""

    units: tuple[SourceUnit, ...]
    flags: BuildFlags
    sources: dict[str, str]
    """The files that findings may point into."""
    linking: host.Linking | None
    """None where only the device code is wanted."""
    compiler: Compiler
    root: Path
    at_once: int
    cpu_seconds: float = math.inf
    """For all of the student's files, each of which has the toolchain's limit too."""

    def make(self, *steps: BuildStep) -> list[BuildOutput]:
        made = []
        for start in range(0, len(steps), self.at_once):
            made += self.compiler.run(self.root, *steps[start : start + self.at_once])
            if (last := made[-1]).status:
                self._fail(steps[len(made) - 1], last)
            own = (each for step, each in zip(steps, made, strict=False) if not self._exercises_unit(step))
            self._check_time(sum(each.cpu_seconds for each in own))
        return made

    def _check_time(self, cpu_seconds: float) -> None:
        if cpu_seconds > self.cpu_seconds:
            raise StudentError(RawFinding.of("compile-error.too-many-files", seconds=int(self.cpu_seconds)))

    def _exercises_unit(self, step: BuildStep) -> SourceUnit | None:
        """The one that the step compiles, if it has none of the student's code."""
        units = (unit for number, unit in enumerate(self.units) if _own_file(number, unit) in step.command)
        return next((unit for unit in units if not unit.has_students_code), None)

    def _fail(self, step: BuildStep, failed: BuildOutput) -> NoReturn:
        if unit := self._exercises_unit(step):
            cause = diagnostics.first_error(failed.printed, [file.name for file in unit.files.values()])
            raise ExerciseError(f"The exercise is broken: {unit.files[unit.path].name} does not compile. {cause}")
        seconds = failed.cpu_seconds, self.compiler.toolchain.cpu_seconds
        raise StudentError(*diagnostics.explain_failure(failed.printed, failed.status, *seconds, self.sources))

    def preprocessed(self) -> Iterator[str]:
        """Each unit that has the student's code: as the device's compiler reads it, and as the host's does."""
        sides = (("device", ()), ("host", ("-Xcompiler=-U__CUDA_ARCH__",)))
        steps = [
            self._step(f"{side}-text", number, ["-E", *flags, "-o", "unit.ii"], ["unit.ii"])
            for number, unit in enumerate(self.units)
            for side, flags in sides[not unit.is_cuda :]
            if unit.has_students_code
        ]
        spent = 0.0
        for step in steps:  # One at a time, since a macro can make each very long.
            (made,) = self.make(step)
            self._check_time(spent := spent + made.cpu_seconds)
            yield made.products["unit.ii"].decode(errors="replace")

    def run(self, card: str | None) -> Builds:
        """`card` is the architecture to build a cubin for."""
        toolchain, numbers = self.compiler.toolchain, range(len(self.units))
        cuda = [number for number in numbers if self.units[number].is_cuda]
        is_one_module = len(cuda) == 1 and not (self.flags.is_relocatable or self.units[cuda[0]].hidden_folder)
        through_pycuda = [self._for_card(cuda[0], card)] if card and is_one_module and self.compiler.pycuda else []
        # Without host code, the card's build has made the optimised PTX on its way.
        optimising = through_pycuda if through_pycuda and not self.linking else [*map(self._optimising, numbers)]
        others = [*through_pycuda, host.runtime_step(toolchain, "ahead")] if self.linking else []
        made = self.make(*optimising, *map(self._checking, cuda), *others)
        compiled, checks = made[: len(optimising)], made[len(optimising) :][: len(cuda)]

        both = [
            Unit(_ptx(self._with_unset_kept(number, checked)), _ptx(compiled[number]))
            for number, checked in zip(cuda, checks, strict=True)
        ]
        linked = link_units(both, is_relocatable=self.flags.is_relocatable)
        optimised, oldest = [unit.optimised for unit in linked], f"sm_{self.flags.architecture}"
        cubin = next((each.products[_CUBIN] for each in made if _CUBIN in each.products), None)
        if optimising is through_pycuda:  # ptxas alone refuses what no card of the exercise's architecture could load.
            command = (str(toolchain.nvcc.with_name("ptxas")), f"-arch={oldest}", _CARDS_PTX)
            self.make(BuildStep(name="assembled", command=command, files={_CARDS_PTX: optimised[0].encode()}))
        if card and cuda and (not cubin or has_managed_variables(optimised[0])):
            cubin = link_for_card(optimised, card, toolchain, self.make)
        elif cuda and self.flags.is_relocatable:  # Only the device linker knows what is never defined.
            link_for_card(optimised, oldest, toolchain, self.make)
        printed = "\n".join(each.printed for each in compiled)
        return Builds(
            files=tuple(self.sources),
            checked="\n".join(unit.checked for unit in linked),
            optimised="\n".join(optimised),
            cubin=cubin,
            host=self._linked(compiled, self.linking, printed) if self.linking else None,
            warnings=tuple(diagnostics.warnings(printed, self.sources)),
        )

    def _linked(self, compiled: list[BuildOutput], linking: host.Linking, printed: str) -> HostBuild:
        toolchain, objects = self.compiler.toolchain, {}
        for number, (unit, made) in enumerate(zip(self.units, compiled, strict=True)):
            if unit.hidden_folder:
                command, files = (str(toolchain.binutils["as"]), "unit.s", "-o", _OBJECT), {"unit.s": _object(made)}
                (made,) = self.make(
                    BuildStep(name=f"object{number}", command=command, files=files, products=(_OBJECT,))
                )
            objects[f"unit{number}.o"] = _object(made)
        program, calls = host.link(objects, linking, self.flags.for_linker, toolchain, self.make)
        path = self.root / host.PROGRAM
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(program)
        path.chmod(0o500)
        return HostBuild(
            program=path,
            calls=calls,
            static_shared=host.static_shared(printed),
            sources=self.sources,
            cudart=toolchain.cudart,
            architecture=self.flags.architecture,
            has_our_code=any(unit.files[unit.path].name not in self.sources for unit in self.units),
            has_our_main=linking.has_our_main,
        )

    def _optimising(self, number: int) -> BuildStep:
        unit, flags, products = self.units[number], [], []
        if self.linking:
            flags += ["-o", _OBJECT, *host.compile_flags(self.compiler.toolchain)]
            flags += [_KEEPING_LINES] * unit.has_students_code
            flags += ["-Xcompiler=-S"] * bool(unit.hidden_folder)
            products.append(_OBJECT)
        if unit.is_cuda:  # ptxas runs for the oldest card, GPU or not.
            flags += [*["-cubin"] * (not self.linking), f"-code=sm_{self.flags.architecture}", "-lineinfo", "--keep"]
            products.append(str(Path(unit.hidden_folder, f"unit{number}.ptx")))
        return self._step("optimised", number, flags, products)

    def _checking(self, number: int, name: str = "checked", *more: str) -> BuildStep:
        return self._step(name, number, ["-ptx", "-G", "-U__CUDACC_DEBUG__", "-o", "unit.ptx", *more], ["unit.ptx"])

    def _with_unset_kept(self, number: int, checked: BuildOutput) -> BuildOutput:
        unit = self.units[number]
        kept = {
            path: file._replace(text=unset.with_unset_kept(file.text, checked.printed, file.name))
            for path, file in unit.files.items()
            if file.name in self.sources
        }
        if kept.items() <= unit.files.items():
            return checked
        kept[unset.HEADER_NAME] = SourceFile(unset.HEADER_NAME, unset.HEADER)
        units = [*self.units]
        units[number] = replace(unit, files=unit.files | kept)
        step = replace(self, units=tuple(units))._checking(number, "kept", "-include", unset.HEADER_NAME)
        (again,) = self.compiler.run(self.root, step)
        return checked if again.status else again

    def _for_card(self, number: int, architecture: str) -> BuildStep:
        unit = self.units[number]
        order = CardBuild(
            toolchain=self.compiler.toolchain,
            flags=tuple(self._flags(unit)),
            include_folders=(".", *unit.include_folders, "ours"),
            code=architecture,
            confine=self.compiler.sandboxed,
        )
        files = self._files(unit, MAIN_FILE)
        return BuildStep(
            name="card", command=(FOR_CARD, order.model_dump_json()), files=files, products=(_CARDS_PTX, _CUBIN)
        )

    def _step(self, name: str, number: int, flags: list[str], products: list[str]) -> BuildStep:
        """nvcc hands its file's name to a shell, so it is given one of ours, which includes the unit's."""
        unit, toolchain = self.units[number], self.compiler.toolchain
        own = _own_file(number, unit)
        command = [str(toolchain.nvcc), own, *toolchain.flags(), *flags, *self._flags(unit)]
        command += [f"-I{folder}" for folder in (*unit.include_folders, "ours")]
        command += [f"--frandom-seed={number + 1}"] * unit.is_cuda  # Or private names could differ between the builds.
        if unit.hidden_folder:
            command += [*["--keep"] * ("--keep" not in flags), f"--keep-dir={unit.hidden_folder}"]
        return BuildStep(
            name=f"{name}{number or ''}", command=tuple(command), files=self._files(unit, own), products=tuple(products)
        )

    def _flags(self, unit: SourceUnit) -> list[str]:
        flags = self.flags
        common = [*(f for f in flags.for_all if not (unit.path.endswith(".c") and f.startswith("-std="))), _NO_NVTX]
        device = [f"-arch=compute_{flags.architecture}", *flags.for_cuda, *["-rdc=true"] * flags.is_relocatable]
        return common + device * unit.is_cuda

    def _files(self, unit: SourceUnit, own: str) -> dict[str, bytes]:
        ours = {f"ours/{path.relative_to(_HEADERS)}": path.read_bytes() for path in sorted(_HEADERS.rglob("*.h*"))}
        extras = "#include <warpgrade/extras.h>\n" * unit.is_cuda
        include = f'#if __INCLUDE_LEVEL__ == 0\n{extras}#include "{unit.path}"\n#endif\n'.encode()
        return ours | unit.binary | {path: file.encoded() for path, file in unit.files.items()} | {own: include}


def _own_file(number: int, unit: SourceUnit) -> str:
    return f"unit{number}{Path(unit.path).suffix}"


def _object(made: BuildOutput) -> bytes:
    return made.products[_OBJECT]


def _ptx(made: BuildOutput) -> str:
    return next(data for name, data in made.products.items() if name.endswith(".ptx")).decode(errors="replace")
