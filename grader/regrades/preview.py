"""The preview: what a regrade changes, and who gains or loses how much."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any

from pydantic import JsonValue
from sqlalchemy import func, select
from sqlalchemy.orm import Session, aliased

from grader.accounts.models import User
from grader.accounts.students import ENROLLED
from grader.grades import bulk
from grader.grades.bulk import StudentRecord
from grader.lms.spreadsheet import write_csv
from grader.regrades import queries
from grader.regrades.models import RegradeItem, RegradeStage
from grader.regrades.queries import Regrade, RegradeProgress
from grader.submissions import authors
from grader.submissions.models import Run, Submission
from worker.model.report import Verdict


@dataclass(frozen=True, slots=True)
class RunSummary:
    """A run's result. Equal results share one object, to save memory."""

    verdict: Verdict | None
    score: float | None
    max_score: float | None
    engines: str
    compiler: str
    untimed: float
    markable: float


@dataclass(frozen=True, slots=True)
class RunPair:
    """One submission's two runs."""

    submission: int
    logins: tuple[str, ...]
    """Of its authors, the sender's first."""
    old_run: int
    new_run: int
    old: RunSummary
    new: RunSummary
    is_decided: bool
    """Staff gave it its score, which stays."""
    is_kept: bool
    """The old run stays current, or stayed."""

    @property
    def login(self) -> str:
        return self.logins[0]

    @property
    def differs(self) -> bool:
        old, new = ((each.verdict, each.score, each.untimed, each.markable) for each in (self.old, self.new))
        return old != new


@dataclass(frozen=True)
class GradeChange:
    """What a regrade does to one student's grades."""

    login: str
    name: str
    old: float | None
    new: float | None
    elsewhere: float
    """The change in other exercises, through grace days."""
    loses: bool
    """Some grade falls, or becomes empty."""

    @property
    def change(self) -> float | None:
        return None if self.old is None or self.new is None else round(self.new - self.old, 2)


@dataclass(frozen=True)
class Preview:
    regrade: Regrade
    progress: RegradeProgress
    pairs: list[RunPair]
    """Those whose new run is done."""
    effects: list[GradeChange]
    """Of enrolled students whose grades change, the greatest loss first."""
    to_spare: set[str]
    """The logins that Never lower protects: also dropped students, losers under an override, and teammates."""

    @property
    def changes(self) -> list[RunPair]:
        """Those whose result the regrade replaces with another."""
        return [pair for pair in self.pairs if pair.differs and not pair.is_kept]

    @property
    def kept(self) -> list[RunPair]:
        """Those whose new result differs, but does not replace the old one."""
        return [pair for pair in self.pairs if pair.differs and pair.is_kept]

    @property
    def losers(self) -> list[GradeChange]:
        return [effect for effect in self.effects if effect.loses]

    @property
    def transitions(self) -> list[tuple[tuple[Verdict | None, Verdict | None], int]]:
        verdicts = ((pair.old.verdict, (pair.old if pair.is_kept else pair.new).verdict) for pair in self.pairs)
        return Counter(verdicts).most_common()

    @property
    def warnings(self) -> list[str]:
        found = Counter(warning for pair in self.pairs for warning in _warnings(pair))
        warnings = [f"{count:,} of {len(self.pairs):,}: {warning}" for warning, count in found.most_common()]
        if self.regrade.is_outdated and self.regrade.stage is RegradeStage.OPEN:
            warnings.insert(0, "The exercise has been published again since this began. Discard it, and start another.")
        return warnings

    def as_json(self) -> dict[str, JsonValue]:
        regrade = self.regrade
        return {
            "id": regrade.id,
            "exercise": regrade.exercise,
            "revision": regrade.revision,
            "stage": regrade.stage,
            "reason": regrade.reason,
            "total": self.progress.total,
            "done": self.progress.done,
            "changed": len(self.changes),
            "warnings": [*self.warnings],
            "verdicts": [{"old": old, "new": new, "count": count} for (old, new), count in self.transitions],
            "students": [{name: getattr(each, name) for name in _STUDENT_FIELDS} for each in self.effects],
            "submissions": [dict(zip(_PAIR_FIELDS, _fields(pair), strict=True)) for pair in self.changes],
            "kept": [dict(zip(_PAIR_FIELDS, _fields(pair), strict=True)) for pair in self.kept],
        }

    def as_csv(self) -> bytes:
        """A row for each author of each submission that changes, with their grade where that changes too."""
        grades = {each.login: (each.old, each.new, each.change, each.elsewhere) for each in self.effects}
        header = (*_PAIR_FIELDS, "old_grade", "new_grade", "change", "elsewhere")
        own = [replace(pair, logins=(login,)) for pair in self.changes for login in pair.logins]
        return write_csv([header, *((*_fields(pair), *grades.get(pair.login, [None] * 4)) for pair in own)])


_SIDE_COLUMNS = ("verdict", "score", "max_score", "engines", "compiler", "untimed", "markable")
_STUDENT_FIELDS = ("login", "old", "new", "change", "elsewhere")
_PAIR_FIELDS = ("submission", "login", "old_verdict", "new_verdict", "old_score", "new_score", "counts")


def _fields(pair: RunPair) -> tuple[str | float | None, ...]:
    old, new = pair.old, pair.new
    counts = "staff" if pair.is_decided else "old" if pair.is_kept else "new"
    return pair.submission, pair.login, old.verdict, new.verdict, old.score, new.score, counts


def _warnings(pair: RunPair) -> list[str]:
    old, new, found = pair.old, pair.new, []
    if new.verdict is Verdict.ERROR:
        found.append("the grader failed this time, so the old result stays.")
    if new.untimed:
        found.append("not timed yet, so the new score is provisional, and lacks its points for speed.")
    if old.engines and new.engines and old.engines != new.engines:
        found.append(f"the engines differ. They were {old.engines}, and are now {new.engines}.")
    if old.compiler and new.compiler and old.compiler != new.compiler:
        found.append(f"the compiler differs. It was {old.compiler}, and is now {new.compiler}.")
    return found


def preview(session: Session, regrade_id: int, now: datetime) -> Preview:
    """Until it is applied, against the runs that are current now; afterwards, against those that it replaced."""
    regrade = queries.regrade(session, regrade_id)
    # In this order, so that a regrade that reads as done has all its pairs, whatever finishes in between.
    progress, pairs = queries.progress(session, regrade_id, now), _pairs(session, regrade)
    taken = {pair.submission: pair for pair in pairs if pair.differs and not pair.is_kept and not pair.is_decided}
    touched = select(User.id).where(User.login.in_({login for pair in taken.values() for login in pair.logins}))
    slug = regrade.exercise
    old, new = {n: pair.old for n, pair in taken.items()}, {n: pair.new for n, pair in taken.items()}
    effects, to_spare, enrolled = [], set(), set(session.scalars(ENROLLED))
    for record in bulk.records(session, touched):
        before, after = _with_results(record, slug, old), _with_results(record, slug, new)
        effect = _effect(slug, before, after)
        # An override may be removed one day, so what lies under it must not fall either.
        if effect.loses or _earned(after, slug) < _earned(before, slug):
            to_spare.add(effect.login)
        if record.student.id in enrolled and (effect.old != effect.new or effect.elsewhere or effect.loses):
            effects.append(effect)
    effects.sort(key=lambda effect: ((effect.new or 0) - (effect.old or 0) + effect.elsewhere, effect.login))
    return Preview(regrade, progress, pairs, effects, _with_teammates(to_spare, taken.values()))


def _with_teammates(logins: set[str], pairs: Iterable[RunPair]) -> set[str]:
    """Sparing only some of a student's submissions could lower their grade, so all who share one are spared alike."""
    groups = {pair.logins for pair in pairs if len(pair.logins) > 1}
    while more := {login for group in groups if not logins.isdisjoint(group) for login in group} - logins:
        logins = logins | more
    return logins


def _pairs(session: Session, regrade: Regrade) -> list[RunPair]:
    old, new = aliased(Run), aliased(Run)
    sides: list[Any] = [getattr(run, name) for run in (old, new) for name in _SIDE_COLUMNS]
    query = (
        select(Submission.id, Submission.decision.is_not(None), RegradeItem.taken, old.id, new.id, *sides)
        .join_from(RegradeItem, Submission)
        .join(old, func.coalesce(RegradeItem.old_run_id, Submission.current_run_id) == old.id)
        .join(new, RegradeItem.new_run_id == new.id)
        .where(RegradeItem.regrade_id == regrade.id, new.finished_at.is_not(None))
        .execution_options(yield_per=200)
    )
    items = select(RegradeItem.submission_id).where(RegradeItem.regrade_id == regrade.id)
    owners, pairs, side = authors.by_submission(session, Submission.id.in_(items)), [], cache(RunSummary)
    for number, is_decided, was_taken, old_run, new_run, *both in session.execute(query):
        before, after = side(*both[: len(_SIDE_COLUMNS)]), side(*both[len(_SIDE_COLUMNS) :])
        # A failure of ours never takes a result's place.
        is_kept = after.verdict is Verdict.ERROR if regrade.stage is RegradeStage.OPEN else not was_taken
        if logins := tuple(each.login for each in owners.get(number, ())):
            pairs.append(RunPair(number, logins, old_run, new_run, before, after, is_decided, is_kept))
    return sorted(pairs, key=lambda pair: (pair.login, pair.submission))


def _with_results(record: StudentRecord, slug: str, sides: Mapping[int, RunSummary]) -> StudentRecord:
    """As it would be if some attempts, by id, had these results."""
    changed = [
        replace(each, verdict=side.verdict, score=side.score, max_score=side.max_score).with_lines(
            side.untimed, side.markable, each.marks
        )
        if (side := sides.get(each.id))
        else each
        for each in record.attempts[slug]
    ]
    return replace(record, attempts=record.attempts | {slug: changed})


def _effect(slug: str, before: StudentRecord, after: StudentRecord) -> GradeChange:
    points = {each: (before.grades[each].points, after.grades[each].points) for each in before.terms}
    changes = {each: (new or 0) - (old or 0) for each, (old, new) in points.items()}
    elsewhere = round(sum(change for each, change in changes.items() if each != slug), 2)
    return GradeChange(before.student.login, before.student.name, *points[slug], elsewhere, min(changes.values()) < 0)


def _earned(record: StudentRecord, slug: str) -> float:
    return counted.points if (counted := record.grades[slug].counted) else 0
