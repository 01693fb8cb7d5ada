"""The build of a whole program, from the files that its command names."""

import os
from pathlib import Path

from worker.compile.host import Linking
from worker.compile.includes import gather, name_of
from worker.compile.steps import Compiler
from worker.compile.units import Build, SourceFile, SourceUnit, unwrapped
from worker.model.builds import Builds
from worker.model.program import ProgramJob


def build_program(job: ProgramJob, compiler: Compiler, root: Path, *, at_once: int, card: str | None = None) -> Builds:
    """`card` is the architecture to build a cubin for. Raises StudentError for the program's mistakes."""
    sources = {name: unwrapped(text) for name, text in gather(job).items()}
    folders = [name_of(each, job.folder) for each in job.flags.include_folders]
    # Deep enough that `../../Common` still lies within the step's folder.
    depth = max(name.count("../") for name in (*sources, *(f"{each}/" for each in folders), ""))
    here = Path("tree", *job.folder.resolve().parts[len(job.folder.resolve().parts) - depth :])

    def placed(name: str) -> str:
        return os.path.normpath(here / name)

    files = {placed(name): SourceFile(name, text) for name, text in sources.items()}
    units = (SourceUnit(placed(name_of(file, job.folder)), files, tuple(map(placed, folders))) for file in job.files)
    return Build(tuple(units), job.flags, sources, Linking(), compiler, root, at_once).run(card)
