"""The contents of `exercise.toml`."""

import re
import shlex
from fnmatch import fnmatchcase
from typing import Literal, Self

from pydantic import Field, JsonValue, ValidationInfo, field_validator, model_validator

from worker.exercise.rubric import Rubric, Table
from worker.exercise.signature import Signature, read_signature
from worker.model.errors import WarpgradeError
from worker.model.findings import Code, Severity
from worker.model.nvcc_flags import read_command
from worker.model.program import BuildFlags
from worker.model.source import MAIN_FILE

_PATTERN = re.compile(r"(?:[\w*?+-][\w*?+. -]*/)*[\w*?+-][\w*?+. -]*")

Library = Literal["thrust", "cub", "cooperative_groups", "cublas", "curand", "cufft", "cusparse"]


class Case(Table):
    params: dict[str, JsonValue] = {}
    hidden: bool = False
    size: Literal["small", "large", "full"] = "small"
    """A large or full case has budgets of its own, and a full one runs only once the others are right."""


class Mistake(Table):
    """What a file in `mistakes/` must draw."""

    finding: Code
    hint: str = ""
    """Words that the finding's hint must contain."""


class ExerciseSettings(Table):
    api: Literal[1]
    title: str = Field(min_length=1)
    summary: str
    order: int = 1000
    signature: str = ""
    program: bool = False
    """In place of a signature: the build has a `main`."""
    flags: tuple[str, ...] = ()
    forbid: tuple[Library, ...] = ()
    allow: tuple[Library, ...] = ()
    architecture: Literal["compute_75", "compute_80"] = "compute_75"
    fast_math: Literal["off", "on", "optional"] = "off"
    cases: tuple[Case, ...] = Field(min_length=1)
    rubric: Rubric = Rubric()
    submit: tuple[str, ...] = Field(default=(MAIN_FILE,), min_length=1)
    """The names and patterns of the code that is taken from a hand-in."""
    severity: dict[Code, Severity] = {}
    harmless_races: tuple[str, ...] = ()
    """The harness's buffers on which a race is only a warning."""
    mistakes: dict[str, Mistake] = {}

    @field_validator("signature")
    @classmethod
    def _is_a_declaration(cls, signature: str) -> str:
        if signature:
            read_signature(signature)
        return signature

    @field_validator("submit")
    @classmethod
    def _name_the_code(cls, patterns: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        """The files of the lines that staff mark are taken apart from it, whether they are listed here or not."""
        if odd := next((each for each in patterns if not _PATTERN.fullmatch(each)), None):
            raise ValueError(f"{odd!r} is no file's name, such as filter.cu, and no pattern, such as *.cuh")
        if "rubric" not in info.data:
            return patterns
        documents = info.data["rubric"].documents
        marked = {each for each in patterns for name in documents if fnmatchcase(name, each) and each[-1] != "*"}
        code = tuple(each for each in patterns if each not in marked)
        if pdf := next((each for each in code if each.lower().endswith(".pdf")), None):
            raise ValueError(f"{pdf} is not code. Give its name as the `file` of a [[rubric.manual]] line")
        if not code:
            raise ValueError("it names no source file")
        return code

    @field_validator("flags")
    @classmethod
    def _are_known(cls, flags: tuple[str, ...]) -> tuple[str, ...]:
        try:
            _read_flags(flags)
        except WarpgradeError as error:
            raise ValueError(str(error)) from None
        return flags

    @field_validator("allow")
    @classmethod
    def _are_not_forbidden(cls, allowed: tuple[Library, ...], info: ValidationInfo) -> tuple[Library, ...]:
        if both := [each for each in allowed if each in info.data.get("forbid", ())]:
            raise ValueError(f"{both[0]} is under `forbid` too")
        return allowed

    @field_validator("cases")
    @classmethod
    def _one_is_small(cls, cases: tuple[Case, ...]) -> tuple[Case, ...]:
        if all(case.size != "small" for case in cases):
            raise ValueError("at least one case must be small, or there might be none to check for races")
        return cases

    @field_validator("rubric")
    @classmethod
    def _counts_small_cases(cls, rubric: Rubric, info: ValidationInfo) -> Rubric:
        small = [case.params for case in info.data.get("cases", ()) if case.size == "small"]
        for line in rubric.efficiency:
            if small and line.case not in small:
                raise ValueError(f"the efficiency line {line.name!r} must name the params of a small case")
        every = [case.params for case in info.data.get("cases", ())]
        for timed in rubric.speed:
            if every and timed.case not in every:
                raise ValueError(f"the speed line {timed.name!r} must name the params of a case")
        return rubric

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if self.program == bool(self.signature):
            raise ValueError("give either a `signature` or `program = true`")
        return self

    @property
    def first_file(self) -> str:
        """The name that a lone source file stands for."""
        return self.submit[0].replace("*", "kernel").replace("?", "0")

    @property
    def required_files(self) -> tuple[str, ...]:
        """Those of `submit` that are names, and not patterns."""
        return tuple(each for each in self.submit if not re.search(r"[*?]", each))

    @property
    def names_its_files(self) -> bool:
        """Otherwise the exercise takes one source file, and the headers that it includes."""
        return "submit" in self.model_fields_set

    def name_of(self, path: str) -> str | None:
        """A hand-in's file, at any depth, with only the folders that `submit` names. None if it is not taken."""
        parts = path.split("/")
        ends = ((each, "/".join(parts[-1 - each.count("/") :])) for each in (*self.required_files, *self.submit))
        return next((end for pattern, end in ends if fnmatchcase(end, pattern)), None)

    def takes(self, path: str) -> bool:
        return self.name_of(path) is not None

    @property
    def build_flags(self) -> BuildFlags:
        flags = _read_flags(self.flags)
        return flags.model_copy(update={"architecture": 80}) if self.architecture == "compute_80" else flags

    @property
    def has_threads(self) -> bool:
        """Whether host code may start any."""
        return self.program or any(re.search(r"pthread|openmp|gomp", flag) for flag in self.flags)

    @property
    def forbidden(self) -> set[Library]:
        return {*self.forbid, "cublas"} - set(self.allow)

    @property
    def has_host_code(self) -> bool:
        """The build has the code that launches the kernels."""
        return not self.declaration.is_kernel

    @property
    def entry(self) -> str:
        return self.declaration.name

    @property
    def declaration(self) -> Signature:
        return read_signature(self.signature or "int main()")

    @property
    def can_be_practised(self) -> bool:
        return any(case.size == "small" and not case.hidden for case in self.cases)

    @property
    def shown_case(self) -> Case | None:
        """The one whose counts a report shows: the first that earns efficiency points, or else the last small one."""
        visible = [case for case in self.cases if case.size == "small" and not case.hidden]
        graded = (case for line in self.rubric.efficiency for case in visible if case.params == line.case)
        return next(graded, visible[-1] if visible else None)

    @property
    def timed_case(self) -> Case | None:
        """The one whose time a report shows: the first that a speed line names, or else the last full-size one."""
        if self.rubric.speed:
            return self.case_with(self.rubric.speed[0].case)
        return next((case for case in reversed(self.cases) if case.size == "full" and not case.hidden), None)

    def case_with(self, params: dict[str, JsonValue]) -> Case:
        return next(case for case in self.cases if case.params == params)

    def is_counted(self, case: Case) -> bool:
        return case == self.shown_case or any(case.params == line.case for line in self.rubric.efficiency)

    def case_names(self) -> list[str]:
        """A visible case is named by its parameters; a hidden one gives nothing away."""
        names, hidden = [], 0
        for position, case in enumerate(self.cases, 1):
            hidden += case.hidden
            shown = ", ".join(f"{key}={value}" for key, value in case.params.items())
            names.append(f"hidden case {hidden}" if case.hidden else shown or f"case {position}")
        return names


def _read_flags(flags: tuple[str, ...]) -> BuildFlags:
    """`"-Xcompiler -fopenmp"` may be one item or two."""
    words = [word for flag in flags for word in ([flag] if re.match(r"-D\w", flag) else shlex.split(flag))]
    files, read = read_command([MAIN_FILE, *words])
    if len(files) > 1:
        raise WarpgradeError(f"{files[1]} is no flag. Every source file in provided/ and private/ is built.")
    return read
