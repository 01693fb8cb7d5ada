"""What a submission would cost its sender. The page lists these costs, and a new one needs confirming."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from sqlalchemy.orm import Session

from grader.accounts.models import Account
from grader.errors import Conflict
from grader.exercises import catalogue, rulebook, teams
from grader.exercises.teams import Team
from grader.rules import attempts
from grader.rules.attempts import Attempt
from grader.rules.grades import Grade, ScoredAttempt, grades
from grader.rules.terms import Counting, Phase, Terms
from grader.submissions import history
from grader.user_text import counted, listed
from worker.model.report import Verdict


@dataclass(frozen=True)
class SubmissionCost:
    key: str
    """Changes whenever the cost does. A page sends back the keys of the costs that it showed."""
    text: str
    is_warning: bool = True


class Unconfirmed(Conflict):
    """The submission was not stored, because it would cost something that its sender has not been shown."""

    def __init__(self, costs: Sequence[SubmissionCost]) -> None:
        super().__init__(" ".join(cost.text for cost in costs))
        self.costs = costs


def of_submitting(
    session: Session, account: Account, slug: str, now: datetime, with_documents: Collection[str] | None = None
) -> list[SubmissionCost]:
    """`with_documents` names those that it would have, where that is known."""
    terms, sent = rulebook.known_terms(session, account), history.attempts(session, account)
    work = {name: [receipt for receipt in sent if receipt.exercise == name] for name in terms}

    def graded_with(own: Sequence[Attempt]) -> dict[str, Grade]:
        return grades((terms[name], own if name == slug else work[name]) for name in terms)

    before = graded_with(work[slug])
    found: list[SubmissionCost] = []
    if terms[slug].days_late(now):
        # A full score spends the most grace days, and is the likeliest to count.
        full = catalogue.current(session, slug).settings.rubric.total
        number = 1 + max((receipt.id for receipt in sent), default=0)
        new = Attempt(number, now, Verdict.PASSED, full, full, refunded=False, is_decided=False)
        if alone := graded_with([new])[slug].counted:
            found.append(_lateness(alone))
        found += _other_grades(session, slug, before, graded_with([new, *work[slug]]))
    found += _grade_at_stake(terms[slug], before[slug])
    if (marked := before[slug].to_mark) and marked.marks is not None:
        text = f"Your marks from the staff stay with submission {marked.id}. A new one waits to be marked anew."
        found.append(SubmissionCost(f"marked:{marked.id}", text))
    if not account.is_staff:
        team = teams.of_student(session, account).get(slug)
        found += _for_teammates(session, account, terms[slug], team, now) if team else []
        found += _attempt(terms[slug], history.charged(session, team, work[slug]), in_team=team is not None)
    if with_documents is not None:
        for name in catalogue.current(session, slug).settings.rubric.documents:
            if name not in with_documents:
                text = f"{name} is missing, so the staff would mark this submission without it."
                found.append(SubmissionCost(f"without:{quote(name)}", text))
    return found


def _lateness(late: ScoredAttempt) -> SubmissionCost:
    text = f"A submission now is {counted(late.days_late, 'day')} late."
    effects = [f"spends {counted(late.grace_days, 'grace day')}"] if late.grace_days else []
    effects += [f"loses {late.penalty:g}% of its score"] if late.penalty else []
    if effects:
        text += f" If it counts, it {' and '.join(effects)}."
    return SubmissionCost(f"late:{late.days_late}:{late.grace_days}:{late.penalty:g}", text)


def _other_grades(
    session: Session, slug: str, before: Mapping[str, Grade], after: Mapping[str, Grade]
) -> Iterator[SubmissionCost]:
    for name in before:
        old, new = before[name].points, after[name].points or 0
        if name != slug and old is not None and new < old:
            title = catalogue.current(session, name).settings.title
            text = f"It may take grace days from “{title}”, where your grade would fall from {old:g} to {new:g}."
            yield SubmissionCost(f"lowers:{name}:{old:g}:{new:g}", text)


def _grade_at_stake(terms: Terms, grade: Grade) -> Iterator[SubmissionCost]:
    if grade.override:
        points = grade.override.points
        yield SubmissionCost(
            "override", f"The staff have set your grade to {points:g}, and a submission does not change that."
        )
    elif terms.rules.counts is Counting.LAST and (grade.undecided or grade.points):
        if grade.undecided:
            last, worth = max(each.id for each in grade.undecided), "has no score yet"
        else:
            assert grade.counted
            last, worth = grade.counted.attempt.id, f"is worth {grade.counted.points:g}"
        text = (
            f"The last submission counts: a new one replaces submission {last}, which {worth}, even if it earns less."
        )
        yield SubmissionCost(f"replaces:{last}:{'graded' if terms.rules.graded else 'practice'}", text)


def _for_teammates(
    session: Session, account: Account, own: Terms, team: Team, now: datetime
) -> Iterator[SubmissionCost]:
    """It tells only who has less time than the sender, and so gives away nobody's longer extension."""
    if not (others := team.without(account)):
        return
    theirs = rulebook.terms_of(session, [each.id for each in others])
    text = f"It is also the submission of {listed(each.login for each in others)}."
    yield SubmissionCost(f"team:{'-'.join(str(each.id) for each in others)}", text, is_warning=False)
    for each in others:
        terms = theirs[each.id][team.slug]
        if terms.phase(now) is Phase.CLOSED:
            text = f"The exercise has closed for {each.login}, so it does not count for them."
            yield SubmissionCost(f"closed-for:{each.id}", text)
        elif (days := terms.days_late(now)) > own.days_late(now):
            text = f"For {each.login} it is {counted(days, 'day')} late."
            text += " It replaces their last submission all the same." * (terms.rules.counts is Counting.LAST)
            yield SubmissionCost(f"late-for:{each.id}:{days}", text)


def _attempt(terms: Terms, charged: Sequence[Attempt], *, in_team: bool) -> Iterator[SubmissionCost]:
    left, limit = attempts.left(terms, charged), terms.rules.attempts
    whose, who = ("your team's", "your team has") if in_team else ("your", "you have")
    if left == 1:
        yield SubmissionCost("last-attempt", f"This is {whose} {'only' if limit == 1 else 'last'} attempt.")
    elif left:
        text = f"It uses an attempt, and {who} {left} of {limit} left."
        yield SubmissionCost(f"attempt:{limit}", text, is_warning=False)
