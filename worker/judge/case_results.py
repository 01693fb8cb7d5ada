"""The cases of one submission, and the result of each so far."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum
from itertools import takewhile

from worker.drivers.base import RunResult
from worker.engine import Ending
from worker.exercise.settings import Case, ExerciseSettings
from worker.model.findings import Code, Severity
from worker.model.profile import Profile
from worker.model.raw_findings import Fact, RawFinding
from worker.model.report import CaseResult, CaseStatus, EngineName
from worker.model.results import JudgeResult

_SIZES = ("small", "large", "full")
_FAILED = (CaseStatus.WRONG, CaseStatus.STOPPED)
_HOST_COUNTS = ("time-limit.launches", "time-limit.calls", "time-limit.bytes-moved")


class Note(StrEnum):
    """Beside a case that was not run in the usual way."""

    CHECKED_AS_OPTIMISED = "Too long to check unoptimised, so checked as optimised."
    NO_RACE_CHECK = "Too big to check for races. Outputs and bounds were checked."
    CARD_ALONE = "Too big for the simulator, so only its outputs were checked."
    OTHERS_FIRST = "Runs only once every other case is right."
    NO_ERROR_FIRST = "Runs only on a GPU, and only once no error is found."
    NEEDS_CARD = "Needs a GPU."
    NO_ENGINE = "Too big for the grader, even with a GPU."
    TOO_MUCH_WORK = "Too much work for the simulator."
    TOO_MANY_CALLS = "More launches, calls or copies than the grader follows."
    UNSUPPORTED = "The grader cannot run this code."


class Unjudged(Enum):
    """Why the simulator has left a case: the kind of finding, and the case's status and note unless a card runs it."""

    TOO_SLOW = "unsupported.unfinished", CaseStatus.NOT_RUN, Note.TOO_MUCH_WORK
    NEEDS_CARD = "not-simulated.needs-gpu", CaseStatus.SKIPPED, Note.NEEDS_CARD
    NO_ENGINE = "not-simulated.no-engine", CaseStatus.SKIPPED, Note.NO_ENGINE
    TOO_MANY_CALLS = "unsupported.too-many-calls", CaseStatus.NOT_RUN, Note.TOO_MANY_CALLS

    def __init__(self, kind: str, status: CaseStatus, note: Note) -> None:
        self.kind, self.status, self.note = kind, status, note

    @property
    def is_for_a_card(self) -> bool:
        return self in (Unjudged.TOO_SLOW, Unjudged.NEEDS_CARD)


@dataclass
class CaseState:
    case: Case
    result: CaseResult
    is_counted: bool
    profile: Profile | None = None
    would_take_zeros: bool = False
    bytes_placed: int = 0
    expected_hash: int | None = None
    left_to_host: RawFinding | None = None
    unjudged: Unjudged | None = None
    work: int = 0
    longest_thread: int = 0
    """Both of the optimised build, if it has finished."""

    def update(self, **changes: object) -> None:
        plain = {key: str(value) if isinstance(value, Note) else value for key, value in changes.items()}
        self.result = self.result.model_copy(update=plain)

    def leave(self, why: Unjudged) -> None:
        self.unjudged = why
        self.update(status=why.status, note=why.note)


class CaseResults:
    def __init__(self, settings: ExerciseSettings, *, with_hidden: bool = True) -> None:
        self._severities, self._is_program = settings.severity, settings.program
        self._harmless_races = settings.harmless_races
        self._states = [
            CaseState(
                case,
                CaseResult(name=name, hidden=case.hidden, params=case.params, status=CaseStatus.NOT_RUN),
                settings.is_counted(case),
            )
            for case, name in zip(settings.cases, settings.case_names(), strict=True)
            if with_hidden or not case.hidden
        ]
        self._noticed: list[RawFinding] = []

    def states(self, *sizes: str) -> list[CaseState]:
        """Small ones first, so that a mistake shows where it is cheapest to find and easiest to follow."""
        return [state for size in sizes or _SIZES for state in self._states if state.case.size == size]

    def errors(self) -> set[Code]:
        return {seen.code for seen in self._errors()}

    def _errors(self) -> list[RawFinding]:
        return [seen for seen in self._noticed if self._is_error(seen)]

    def _is_error(self, seen: RawFinding) -> bool:
        return self._severities.get(seen.code, self._excused(seen).severity) is Severity.ERROR

    def _excused(self, seen: RawFinding) -> RawFinding:
        is_named = seen.subject is not None and seen.subject.name in self._harmless_races
        is_harmless = is_named and seen.code in (Code.DATA_RACE, Code.WARP_RACE) and not seen.facts.get("is_shared")
        return seen.but(severity=Severity.WARNING) if is_harmless else seen

    def is_clean(self, state: CaseState, run: RunResult) -> bool:
        """The case is right, and the run showed nothing that this exercise counts as an error."""
        return state.result.status is CaseStatus.RIGHT and not any(map(self._is_error, run.noticed))

    def codes(self) -> set[Code]:
        """Of every severity."""
        return {seen.code for seen in self._noticed}

    def has_failed(self) -> bool:
        return bool(self._errors()) or any(state.result.status in _FAILED for state in self._states)

    def has_earned_full_size(self) -> bool:
        """Leaving those cases out gains a wrong file nothing: failing only at full size would earn more."""
        return all(state.result.status is CaseStatus.RIGHT or state.unjudged for state in self.states("small", "large"))

    def notice(self, state: CaseState, noticed: Iterable[RawFinding], **facts: Fact) -> None:
        name, hidden = state.result.name, state.case.hidden
        self._noticed += [self._excused(seen).but(case=name, hidden=hidden).given(**facts) for seen in noticed]

    def blame_races(self, state: CaseState) -> None:
        """The races of smaller cases hold in this one too, which was not checked for them."""
        self.notice(state, [seen for seen in self._errors() if seen.race][:1])

    def record(self, state: CaseState, run: RunResult, engine: EngineName, **facts: Fact) -> None:
        """A case is right only while every run of it has been."""
        if run.ending is Ending.UNSUPPORTED:
            self.skip(state, Note.UNSUPPORTED)
            self.notice(state, run.noticed)
            return
        if state.case.size == "full" and any(seen.kind in _HOST_COUNTS for seen in run.noticed):
            # It has finished every smaller case. A launch for each block is slow, but a card would soon be through.
            state.leave(Unjudged.TOO_MANY_CALLS)
            self.notice(state, [seen for seen in run.noticed if seen.kind not in _HOST_COUNTS])
            return
        status = CaseStatus.RIGHT if run.is_right else CaseStatus.WRONG
        if run.ending is not Ending.FINISHED:
            status = CaseStatus.STOPPED
        so_far, state.bytes_placed, state.expected_hash = state.result, run.bytes_placed, run.expected_hash
        state.update(engines=tuple(dict.fromkeys((*so_far.engines, engine))))
        if so_far.status in _FAILED:
            return
        state.update(
            status=status,
            failed_on=engine if status in _FAILED else None,
            mismatches=so_far.mismatches or tuple(run.mismatches),
            printed=so_far.printed or run.printed,
            timeline=run.timeline if status is not CaseStatus.RIGHT else so_far.timeline or run.timeline,
        )
        state.unjudged, state.would_take_zeros = None, status is CaseStatus.RIGHT and run.would_take_zeros
        state.left_to_host = (state.left_to_host or run.left_to_host) if status is CaseStatus.RIGHT else None
        self.notice(state, run.noticed, **facts)

    def skip(self, state: CaseState, why: Note) -> None:
        state.unjudged = None
        state.update(status=CaseStatus.SKIPPED, note=why)

    def check_kernels_took_part(self, unused: Callable[[CaseState], RawFinding | None]) -> None:
        """Host code may do a little work by itself, so only the largest small case and those above it count."""
        least = max((state.bytes_placed for state in self.states("small")), default=0)
        counted = [s for s in self.states() if s.result.status is CaseStatus.RIGHT and s.bytes_placed >= least]

        def fault(state: CaseState) -> RawFinding | None:
            is_worth_reruns = state.case.size != "full" or not self.has_failed()
            return state.left_to_host or (unused(state) if is_worth_reruns else None)

        if self._is_program:  # Its arguments may be all that sets a case's size, so any one of equals will do.
            equals = [state for state in counted if state.case.size == "small"]
            faults = list(takewhile(lambda pair: pair[1], ((state, fault(state)) for state in reversed(equals))))
            for state, finding in faults if len(faults) == len(equals) and not self.has_failed() else ():
                self.notice(state, filter(None, [finding]))
            counted = [state for state in counted if state.case.size != "small"]
        for state in counted:
            self.notice(state, filter(None, [fault(state)]))

    def judged(self) -> JudgeResult:
        self._tell_unjudged()
        noticed = self._noticed
        if not any(each.result.status in _FAILED for each in self._states):
            right = {each.result.name for each in self._states if each.result.status is CaseStatus.RIGHT}
            noticed = [one.given(is_lucky=bool(one.race and one.is_error and one.case in right)) for one in noticed]
        return JudgeResult(
            noticed=tuple(noticed),
            cases=tuple(state.result for state in self._states),
            profiles=tuple(state.profile for state in self._states if state.profile),
            lax_cases=tuple(state.result.name for state in self._states if state.would_take_zeros),
        )

    def _tell_unjudged(self) -> None:
        """A file that has failed would not be given to a card for these cases, so it has nothing to wait for."""
        has_failed = self.has_failed()
        for state in self.states():
            if state.unjudged and not has_failed:
                state.update(needs_gpu=state.unjudged.is_for_a_card)
                self.notice(state, [RawFinding.of(state.unjudged.kind)])
            elif state.unjudged is Unjudged.NEEDS_CARD:
                state.update(note=Note.NO_ERROR_FIRST)
