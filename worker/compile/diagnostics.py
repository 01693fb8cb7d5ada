"""What nvcc and its helpers print, as findings on the student's lines."""

import re
import signal
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from worker.compile.advice import advise
from worker.compile.toolchain import MEMORY_MIB
from worker.model.errors import WarpgradeError
from worker.model.raw_findings import RawFinding
from worker.model.source import MAIN_FILE, Location, locate

_MAX_ERRORS = 10
_MAX_WARNINGS = 5
_MAX_MESSAGE = 400
_PATH = r"[\w./+-]{1,400}"
# nvcc's front end writes `file(3): error: ...`, and the preprocessor `file:3:1: error: ...`.
_FRONT_END = re.compile(
    r"^(?P<file>\S[^\n:]{0,400}?)(?:\((?P<edg>\d{1,9})\)|:(?P<gcc>\d{1,9})(?::\d+)?): "
    r"(?:catastrophic |fatal )?(?P<kind>error|warning)(?: #[\w-]+)?: (?P<text>.*)",
    re.M | re.I,
)
_BACK_END = re.compile(
    r"^(?:(?:ptxas|nvlink) (?:.*; )?(?:error|fatal) +:|[Ee]rror:) (?!Ptx assembly aborted)(?P<text>.*)", re.M
)
_LINKER = re.compile(
    rf"(?:(?<![\w./+-])(?P<file>{_PATH}):(?P<line>\d{{1,9}}).*)?: "
    r"(?P<text>(?:undefined reference|multiple definition|relocation truncated) [^;\n]*)"
)
_INCLUDED_AT = re.compile(rf"from ({_PATH}):(\d{{1,9}})")
_INSTANTIATED_AT = re.compile(rf"at line (\d{{1,9}})(?: of ({_PATH}))?$", re.M)
_OVER_LIMIT = re.compile(
    r"out of memory|memory exhausted|bad_alloc|Memory allocation failure|size limit exceeded|time limit exceeded"
    rf"|signal (?:{signal.SIGXCPU.value}|{signal.SIGXFSZ.value})\b|Segmentation fault|signal {signal.SIGSEGV.value}\b",
    re.I,
)
_OUR_FAULT = re.compile(
    "No space left on device|Disk quota exceeded|Resource temporarily unavailable|Input/output error"
    "|Too many open files|Stale file handle|Read-only file system"
)
_LACKING = re.compile(
    r"(?:in \S+: )?(?P<header>(?:cu(?:blas|rand|fft|sparse|solver|dnn|tensor|file|dla)|npp|nccl|nvrtc|nvml|nvjpeg"
    r"|mpi|GL/)[\w./]*): No such"
)
_RARE_CALL = re.compile(r"""["']((?:cublas[A-Z]|CUBLAS_)\w+)["'] (?:is undefined|was not declared)""")
_QUOTED = re.compile(r"\n(?P<code>.*)\n(?P<indent> *)\^$", re.M)
_COMPARISON = re.compile(r"[( ]*(?P<star>\*?)[( ]*(?P<name>\w+)(?P<index> *(?:\[|->))?[^;=]*==")
_OVER_A_FILE = re.compile("(?:fatal|catastrophic) error", re.I)


@dataclass(frozen=True)
class _Diagnostic:
    is_error: bool
    location: Location | None
    text: str
    code: str = field(default="", compare=False)
    """The preprocessed source from where the compiler points."""


def explain_failure(
    printed: str, status: int, cpu_seconds: float, most_seconds: int, sources: dict[str, str]
) -> list[RawFinding]:
    """Raises WarpgradeError where nothing shows that the fault is the student's."""
    unquoted = _unquoted(printed)
    if not _OUR_FAULT.search(unquoted):
        if _OVER_LIMIT.search(unquoted):
            return [_over_limit(most_seconds)]
        findings: dict[object, RawFinding] = {}
        for error in _errors(printed, sources):  # The first error on a line tends to cause the rest.
            if lacking := _LACKING.match(error.text):
                return [RawFinding.of("unsupported.library", error.location, header=lacking["header"])]
            if rare := _RARE_CALL.search(error.text):
                return [RawFinding.of("unsupported.call", error.location, call=rare[1])]
            finding = advise(error.text, error.location, sources)
            findings.setdefault(finding.location or finding.facts.get("name"), finding)
        if findings:
            return list(findings.values())[:_MAX_ERRORS]
        # A step that outlives SIGXCPU prints only "Killed", as it would if the machine ran out of memory.
        if cpu_seconds >= most_seconds:
            return [_over_limit(most_seconds)]
        if status in (-signal.SIGKILL, 128 + signal.SIGKILL):
            raise WarpgradeError("The system killed the compiler, most likely because the machine ran out of memory.")
    raise WarpgradeError(f"The compiler failed with status {status}, not over the source: {_tidy(unquoted[-300:])}")


def first_error(printed: str, files: Collection[str]) -> str:
    error = next(iter(_errors(printed, files)), None)
    if not error:
        return _tidy(_unquoted(printed)[-300:])
    return f"On line {error.location.line} in {error.location.file}: {error.text}" if error.location else error.text


def would_fail_again(printed: str, status: int) -> bool:
    """Whether a step failed over the source alone. A slow machine meets limits sooner, and a header may come back."""
    unquoted = _unquoted(printed)
    is_accident = status < 0 or any(cause.search(unquoted) for cause in (_OUR_FAULT, _OVER_LIMIT, _OVER_A_FILE))
    return not is_accident and bool(_errors(printed, ()))


def warnings(printed: str, files: Collection[str]) -> list[RawFinding]:
    found = dict.fromkeys(found for found in _diagnostics(printed, files) if found.location and not found.is_error)
    return [_warning(each) for each in list(found)[:_MAX_WARNINGS]]


def _warning(found: _Diagnostic) -> RawFinding:
    if found.text == "expression has no effect" and (left := _COMPARISON.match(found.code)):
        facts = {"name": left["name"], "is_memory": bool(left["star"] or left["index"])}
        return RawFinding.of("compiler-warning.comparison", found.location, text=found.text, **facts)
    return RawFinding.of("compiler-warning.other", found.location, text=found.text)


def _errors(printed: str, files: Collection[str]) -> list[_Diagnostic]:
    errors = [found for found in _diagnostics(printed, files) if found.is_error]
    errors += [_Diagnostic(True, None, _tidy(match["text"])) for match in _BACK_END.finditer(printed)]
    for match in _LINKER.finditer(printed):
        errors.append(_Diagnostic(True, locate(match["file"], int(match["line"] or 0), files), _tidy(match["text"])))
    return errors


def _unquoted(printed: str) -> str:
    return "\n".join(line for line in printed.splitlines() if not line.startswith(" "))


def _diagnostics(printed: str, files: Collection[str]) -> Iterator[_Diagnostic]:
    matches = list(_FRONT_END.finditer(printed))
    for match, end in zip(matches, [*(later.start() for later in matches[1:]), len(printed)], strict=False):
        is_error, text = match["kind"].lower() == "error", match["text"]
        sequel = printed[match.end() : end]
        if detail := re.match(r"\n {12}(\w+ types are: .*)", sequel):
            text += f" ({detail[1]})"
        location = locate(match["file"], int(match["edg"] or match["gcc"]), files)
        if not locate(match["file"], 1, files):  # Inside a header: blame the student's line that led there.
            ways_in = [
                (path or MAIN_FILE, line) for line, path in _INSTANTIATED_AT.findall(sequel.partition("\n\n")[0])
            ]
            own = (
                locate(path, int(line), files)
                for path, line in _INCLUDED_AT.findall(printed[: match.start()]) + ways_in
            )
            location = next(filter(None, reversed([*own])), None) if is_error else None
            text = f"in {match['file']}: {text}"
        quoted = _QUOTED.match(sequel)
        code = quoted["code"][len(quoted["indent"]) :] if quoted else ""
        yield _Diagnostic(is_error, location, _tidy(text), code)


def _tidy(text: str) -> str:
    """Without the folders of this machine."""
    return re.sub(r"(?<![\w.])/(?:[\w.+-]*/)+", "", text).strip()[:_MAX_MESSAGE]


def _over_limit(seconds: int) -> RawFinding:
    return RawFinding.of("compile-error.over-limit", seconds=seconds, mib=MEMORY_MIB)
