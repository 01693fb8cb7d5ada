"""Makes the fingerprints by which copies are found. The build is grading's own, so the cache usually has it."""

import logging
import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from worker.compile.builds import build, own_files
from worker.compile.steps import BuildStep, Compiler
from worker.compile.units import unwrapped
from worker.exercise.revision import Revision
from worker.fingerprints.request import ANSWER, REQUEST, FingerprintRequest
from worker.model.cpp import defines_main, identifiers, without_comments
from worker.model.errors import ExerciseError, StudentError, WarpgradeError
from worker.model.fingerprint import Fingerprint
from worker.model.nvcc_flags import SOURCES
from worker.model.source import SourceTree, UnreadableSource
from worker.model.value import Value
from worker.sandbox.folders import job_folder
from worker.sandbox.forks import ForkServer
from worker.sandbox.policy import MIB, Policy

FINGERPRINTS = "worker.fingerprints.process"
_CPU_SECONDS = 30
_WALL_SECONDS = 600
_MEMORY = 1024 * MIB
_MAX_EXPANDED = 4 * MIB
_NOT_EXPANDED = re.compile(r"^[ \t]*(?:#|%:)[ \t]*(?:include|import|pragma|error|warning|line)(?:.*\\\n)*.*", re.M)
_INCLUDED = re.compile(r'#[ \t]*include[ \t]*["<](?:[^">\n]*[/\\])?([^">\n]+)')
_DEFINED = ("-D__CUDACC__", "-D__CUDA_ARCH__=750", "-D__LINE__=0", '-D__FILE__=""', "-D_Pragma(x)=")

_log = logging.getLogger(__name__)


class FingerprintJob(Value):
    sources: SourceTree
    revision: Revision
    kind: Literal["answer", "found", "base"] = "answer"
    """What staff found may name its functions otherwise. `base` is what every student may use, such as the starter."""


def make_fingerprint(
    job: FingerprintJob, compiler: Compiler, architecture: str | None, forks: ForkServer
) -> Fingerprint:
    """`architecture` is that of the card for which grading builds here."""
    try:
        with job_folder() as root:
            request = request_for(job, compiler, architecture, root)
            return _confined(request, forks, root / "fingerprint", sandboxed=compiler.sandboxed)
    except UnreadableSource as error:
        return Fingerprint(failure=str(error))
    except (WarpgradeError, TimeoutError) as error:
        return Fingerprint(failure=str(error), is_our_failure=True)
    except Exception as error:
        _log.exception("A fingerprint could not be made")
        return Fingerprint(failure=f"Reading it broke down ({type(error).__name__}).", is_our_failure=True)


def request_for(job: FingerprintJob, compiler: Compiler, architecture: str | None, root: Path) -> FingerprintRequest:
    revision, texts, ptx = job.revision, job.sources.texts(), None
    own = {name: unwrapped(text) for name, text in texts.items()} if job.kind == "base" else own_files(texts, revision)
    own = _headers_first(own)
    with suppress(StudentError, ExerciseError):
        ptx = build(texts, revision, architecture, compiler, root).optimised
    ours = [*revision.provided.values(), *revision.private.values()]
    entries = {revision.settings.entry}.union(*map(identifiers, ours)) - {"main"}
    if revision.settings.program and any(map(defines_main, revision.solution_files.values())):
        entries.add("main")
    return FingerprintRequest(
        text=_expanded("\n".join(own.values()), revision, compiler, root),
        files={name: text.count("\n") + 1 for name, text in own.items()},
        ptx=ptx,
        provided=(*revision.provided, *revision.private),
        entries=frozenset(entries if job.kind == "answer" else ()),
        is_base=job.kind == "base",
    )


def _headers_first(texts: dict[str, str]) -> dict[str, str]:
    """Each file after those that it includes, so that their macros apply to it."""
    paths, ordered, seen = {posixpath.basename(path): path for path in texts}, dict[str, str](), set[str]()

    def add(path: str) -> None:
        if path not in seen:
            seen.add(path)
            for name in _INCLUDED.findall(texts[path]):
                add(paths.get(name, path))
            ordered[path] = texts[path]

    for path in sorted(texts, key=lambda path: not path.endswith(SOURCES)):
        add(path)
    return ordered


def _expanded(text: str, revision: Revision, compiler: Compiler, root: Path) -> str:
    """Only the student's own macros are expanded, so that a library's stay one word each."""
    text = _NOT_EXPANDED.sub(lambda found: "\n" * found[0].count("\n"), without_comments(text))
    flags = (*_DEFINED, *(each for each in revision.settings.build_flags.for_all if each.startswith("-D")))
    command = (str(compiler.toolchain.host_compiler), "-E", "-w", "-nostdinc", *flags, "all.cpp", "-o", "all.ii")
    step = BuildStep(name="expanded", command=command, files={"all.cpp": f"{text}\n".encode()}, products=("all.ii",))
    (made,) = compiler.run(root, step)
    is_usable = not made.status and len(made.products["all.ii"]) <= _MAX_EXPANDED
    return made.products["all.ii"].decode(errors="replace") if is_usable else text


def _confined(request: FingerprintRequest, forks: ForkServer, folder: Path, *, sandboxed: bool) -> Fingerprint:
    folder.mkdir()
    (folder / REQUEST).write_bytes(request.model_dump_json().encode())
    with forks.confine(FINGERPRINTS, (), Policy(folder, (), _CPU_SECONDS, _MEMORY), sandboxed=sandboxed) as process:
        if status := process.wait(_WALL_SECONDS):
            _log.warning("A fingerprint's process ended with %d. It printed:\n%s", status, process.printed()[-2000:])
            return Fingerprint(failure=f"It could not be read in {_CPU_SECONDS} s and {_MEMORY // MIB} MiB.")
    return Fingerprint.model_validate_json((folder / ANSWER).read_bytes())
