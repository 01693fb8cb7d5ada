"""The builds of one submission, with the exercise's own files."""

import posixpath
import re
from pathlib import Path

from worker.compile.forbidden import as_forbidden, refuse_forbidden
from worker.compile.host import Linking
from worker.compile.layout import Layout
from worker.compile.steps import Compiler
from worker.compile.units import Build, unwrapped
from worker.exercise.revision import Revision
from worker.model.builds import Builds
from worker.model.cpp import defines_main, identifiers, type_aliases, with_main_renamed
from worker.model.errors import StudentError
from worker.model.raw_findings import RawFinding
from worker.model.source import MAIN_FILE

_FAST_MATH = re.compile(r"^[ \t]*//[ \t]*nvcc:[ \t]*--?use_fast_math[ \t]*$", re.M)
_CPU_SECONDS = 240


def build(
    texts: dict[str, str], revision: Revision, card_architecture: str | None, compiler: Compiler, root: Path
) -> Builds:
    """Raises StudentError for the student's mistakes."""
    settings, sources = revision.settings, own_files(texts, revision)
    ours, flags = [*revision.provided.values(), *revision.private.values()], settings.build_flags
    asked = settings.fast_math == "optional" and any(map(_FAST_MATH.search, sources.values()))
    if (asked or settings.fast_math == "on") and "--use_fast_math" not in flags.for_cuda:
        flags = flags.model_copy(update={"for_cuda": (*flags.for_cuda, "--use_fast_math")})

    is_ours = any(map(defines_main, ours)) and not any(map(defines_main, revision.solution_files.values()))
    # Students keep a `main` for their own tests. It is never run.
    built = {name: with_main_renamed(text, "own_main") for name, text in sources.items()} if is_ours else sources
    units = tuple(unit for unit in Layout(built, revision).units() if unit.is_cuda or settings.has_host_code)
    if not any(unit.has_students_code for unit in units):
        raise StudentError(RawFinding.of("compile-error.nothing-built", wanted=settings.submit))
    linking = None
    if settings.program:
        linking = Linking(has_our_main=is_ours, is_graded=True)
    elif settings.has_host_code:
        linking = Linking(entry=settings.entry, has_threads=settings.has_threads, is_graded=True)
    planned = Build(units, flags, sources, linking, compiler, root, compiler.at_once, _CPU_SECONDS)
    try:
        # First, since these libraries take long to compile, and their own errors would be beside the point.
        refuse_forbidden(planned, settings.forbidden, {settings.entry}.union(*map(identifiers, ours)))
        builds = planned.run(card_architecture)
    except StudentError as error:
        raise StudentError(*(as_forbidden(each, settings.forbidden) for each in error.args)) from None
    return builds.model_copy(update={"aliases": _aliases(revision)})


def _aliases(revision: Revision) -> dict[str, str]:
    defined = (
        each.removeprefix("-D").replace("=", " ", 1)
        for each in revision.settings.build_flags.for_all
        if each.startswith("-D")
    )
    texts = [*(f"#define {each}" for each in defined), *revision.provided.values(), *revision.solution_files.values()]
    return type_aliases("\n".join(texts))


def own_files(texts: dict[str, str], revision: Revision) -> dict[str, str]:
    """Those of the student's that are built. The exercise's win over any of the same name."""
    if [*texts] == [MAIN_FILE] and not revision.settings.takes(MAIN_FILE):
        texts = {revision.settings.first_file: texts[MAIN_FILE]}
    taken = {posixpath.basename(name) for name in (*revision.provided, *revision.private)}
    return {name: unwrapped(text) for name, text in texts.items() if posixpath.basename(name) not in taken}
