"""Reading and changing the stored rules. Who may see which exercise is decided here alone."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import TypeVar
from zoneinfo import ZoneInfo

from pydantic import ValidationError
from sqlalchemy import Integer, Select, bindparam, select
from sqlalchemy.orm import Session

from grader import audit
from grader.accounts.models import Account, User
from grader.audit import Actor, Topic
from grader.errors import Forbidden, Refused, cause_of
from grader.exercises import catalogue, teams
from grader.exercises.models import Exercise, Extension, StoredCourseRules, StoredOverride
from grader.rules import times
from grader.rules.terms import CourseRules, ExerciseRules, NewCourseRules, Override, Phase, Terms
from grader.storage.columns import StoredCourse
from grader.storage.scoping import course_id_of
from worker.model.value import Value

_Rules = TypeVar("_Rules", bound=Value)
_NONE = "none"
_UNSET = {"late_penalty": 0, "team_size": 1}
_TIMES_OF_DAY = {"opens": times.START_OF_DAY, "due": times.END_OF_DAY, "closes": times.END_OF_DAY}


def course_rules(session: Session) -> CourseRules:
    return session.scalars(select(StoredCourseRules.rules)).one()


def exercise_rules(session: Session) -> dict[str, ExerciseRules]:
    return {exercise.slug: exercise.rules for exercise in session.scalars(select(Exercise))}


def terms_of(session: Session, user_ids: Collection[int]) -> dict[int, dict[str, Terms]]:
    """By user and slug, drafts too."""
    course, exercises = course_rules(session), session.scalars(select(Exercise).order_by(Exercise.id)).all()
    extensions = session.scalars(select(Extension).where(Extension.user_id.in_(user_ids)))
    overrides = session.scalars(select(StoredOverride).where(StoredOverride.user_id.in_(user_ids)))
    due = {(each.user_id, each.exercise_id): each.due for each in extensions}
    set_by_hand = {(each.user_id, each.exercise_id): each.content for each in overrides}
    apart = due.keys() | set_by_hand.keys()
    archived_at = session.scalar(select(StoredCourse.archived_at).filter_by(id=course_id_of(session)))
    usual = {each.id: Terms(each.slug, course, each.rules, archived_at=archived_at) for each in exercises}

    def own(key: tuple[int, int]) -> Terms:
        shared = usual[key[1]]
        return replace(shared, extension=due.get(key), override=set_by_hand.get(key)) if key in apart else shared

    return {user: {each.slug: own((user, each.id)) for each in exercises} for user in user_ids}


def terms(session: Session, account: Account) -> dict[str, Terms]:
    return terms_of(session, [account.id])[account.id]


def known_terms(session: Session, account: Account) -> dict[str, Terms]:
    return {slug: each for slug, each in terms(session, account).items() if may_know(account, each.rules)}


def may_know(account: Account, rules: ExerciseRules) -> bool:
    """Students cannot see that a draft exercise exists."""
    return account.is_staff or not rules.draft


def may_read(account: Account, terms: Terms, now: datetime) -> bool:
    return account.is_staff or terms.phase(now) not in (Phase.DRAFT, Phase.UPCOMING)


def admit(session: Session, account: Account, slug: str, now: datetime) -> Terms:
    """The account's terms for the exercise. Raises unless the account may read it and practise on it."""
    asked = {"slug": slug, "user_id": account.id}
    row = session.execute(_terms_query(), asked).first() if catalogue.could_be_slug(slug) else None
    terms = row and Terms(slug, *row)
    if not (terms and may_know(account, terms.rules)):
        raise catalogue.no_such(slug, known_terms(session, account))
    if terms.rules.opens and not may_read(account, terms, now):
        raise Forbidden(f"This exercise opens on {times.written(terms.rules.opens, terms.course.zone)}.")
    return terms


@cache
def _terms_query() -> Select[CourseRules, ExerciseRules, datetime, Override, datetime | None]:
    """Built once and in one piece, since every submission asks, and a deadline brings many."""
    user_id = bindparam("user_id", type_=Integer)
    columns = (StoredCourseRules.rules, Exercise.rules, Extension.due, StoredOverride.content, StoredCourse.archived_at)
    return (
        select(*columns)
        .select_from(Exercise)
        .join(StoredCourse, StoredCourse.id == Exercise.course_id)
        .join(StoredCourseRules, StoredCourseRules.course_id == Exercise.course_id)
        .outerjoin(Extension, (Extension.exercise_id == Exercise.id) & (Extension.user_id == user_id))
        .outerjoin(StoredOverride, (StoredOverride.exercise_id == Exercise.id) & (StoredOverride.user_id == user_id))
        .where(Exercise.slug == bindparam("slug"))
    )


def lock_course(session: Session) -> StoredCourseRules:
    """Lock the course's row until the transaction ends, so that course-wide changes run one at a time."""
    return session.scalars(select(StoredCourseRules).with_for_update().execution_options(populate_existing=True)).one()


def change_course(session: Session, actor: Actor, changes: Mapping[str, object]) -> None:
    stored = lock_course(session)
    before, stored.rules = stored.rules, _changed(NewCourseRules, stored.rules, changes)
    if detail := _differences(before, stored.rules, stored.rules.zone):
        audit.record(session, actor, Topic.COURSE_RULES, "Changed the course's rules", detail)


def change_exercise(session: Session, actor: Actor, slug: str, changes: Mapping[str, object]) -> list[str]:
    """A time may be given as staff write it, and any value as text. Empty text and `none` remove one.

    A first deadline makes a practice exercise graded, unless `graded` is given. Returns what staff should be told.
    """
    exercise, zone = catalogue.lock(session, slug), course_rules(session).zone
    read = {name: _read(name, value, zone) if isinstance(value, str) else value for name, value in changes.items()}
    before, asked = exercise.rules, read.get("graded")
    if asked is None:
        is_first_deadline = before.deadline is None and bool(read.get("due") or read.get("closes"))
        read["graded"] = before.graded or is_first_deadline
    after = exercise.rules = _changed(ExerciseRules, before, read)
    if after.team_size < before.team_size:
        _check_teams_fit(session, slug, after.team_size)
    if detail := _differences(before, after, zone):
        audit.record(session, actor, Topic.EXERCISE_RULES, f"Changed the rules of {slug}", detail, exercise=slug)
    if not after.graded:
        is_news = before.graded or (after.deadline and after.deadline != before.deadline)
        return [f"{slug} is practice: it is scored, but is in no total or export."] if is_news else []
    notes = [] if before.graded else [f"{slug} now counts in totals and exports{', once it is open' * after.draft}."]
    if (asked or not before.graded) and catalogue.has_public_solution(exercise.revision.content):
        notes.append(catalogue.public_solution_note(slug))
    return notes


def _check_teams_fit(session: Session, slug: str, size: int) -> None:
    for team in teams.of_exercise(session, slug):
        if len(team.enrolled) > size:
            raise Refused(
                f"Nothing was changed: {team.name} of {slug} has {len(team.enrolled)} members. "
                "Change or dissolve the larger teams first."
            )


@dataclass(frozen=True)
class ExtensionResult:
    """The result of extending a deadline for some students."""

    given: list[Account]
    notes: list[str]
    """For staff: whose longer extension was kept or shortened, and which teammates have less time."""


def extend(
    session: Session, actor: Actor, slug: str, accounts: Iterable[Account], due: str, *, keep_longer: bool = False
) -> ExtensionResult:
    """Give the accounts a deadline of their own, or with `none` take it away.

    An extension is shortened only for an account that is named alone, and with `keep_longer` not even then.
    """
    exercise, zone = catalogue.lock(session, slug), course_rules(session).zone
    until = None if due.strip().lower() == _NONE else times.read_time(due, zone, times.END_OF_DAY)
    if until:
        _check_extends(exercise, until, zone)
    chosen = {account.id: account for account in accounts}
    query = select(Extension).where(Extension.exercise_id == exercise.id, Extension.user_id.in_(chosen))
    stored = {each.user_id: each for each in session.scalars(query.execution_options(populate_existing=True))}
    given, longer = [], []
    keep_longer |= len(chosen) > 1
    for account in chosen.values():
        extension = stored.get(account.id)
        old = extension.due if extension else None
        if old and until and old > until:
            longer.append(f"{account.login}, until {times.written(old, zone)}")
            if keep_longer:
                continue
        given.append(account)
        if old == until:
            continue
        if extension and until:
            extension.due = until
        elif until:
            session.add(Extension(user_id=account.id, exercise_id=exercise.id, due=until))
        else:
            session.delete(extension)
        what = f"{'Removed' if not until else 'Changed' if old else 'Gave'} an extension for {slug}"
        detail = [f"{label} {times.written(at, zone)}" for label, at in (("Due", until), ("It was due", old)) if at]
        audit.record(session, actor, Topic.EXTENSION, what, ". ".join(detail), account, slug)
    outcome = "Left alone, with a longer extension" if keep_longer else "This shortened the extension of"
    notes = [f"{outcome}: {'; '.join(longer)}."] if longer else []
    if until and (others := _teammates_due_before(session, slug, chosen, until)):
        notes.append(f"Their teammates keep an earlier deadline, and the team's later work is late for: {others}.")
    return ExtensionResult(given, notes)


def _teammates_due_before(session: Session, slug: str, user_ids: Collection[int], until: datetime) -> str:
    theirs = [team for team in teams.of_exercise(session, slug) if any(each.id in user_ids for each in team.members)]
    due = extensions(session, slug) if theirs else {}
    logins = (each.login for team in theirs for each in team.enrolled)
    return ", ".join(login for login in logins if login not in due or due[login] < until)


def _check_extends(exercise: Exercise, until: datetime, zone: ZoneInfo) -> None:
    deadline = exercise.rules.deadline
    if deadline is None:
        raise Refused(f"{exercise.slug} has no deadline to extend.")
    if until <= deadline:
        raise Refused(
            f"An extension until {times.written(until, zone)} would do nothing: "
            f"the class has until {times.written(deadline, zone)}. Choose a later time."
        )


def extensions(session: Session, slug: str) -> dict[str, datetime]:
    """By login."""
    query = select(User.login, Extension.due).join(Extension).join(Exercise).where(Exercise.slug == slug)
    return {row.login: row.due for row in session.execute(query.order_by(User.login))}


def _changed(kind: type[_Rules], rules: Value, changes: Mapping[str, object]) -> _Rules:
    try:
        return kind.model_validate({**dict(rules), **changes})
    except ValidationError as error:
        problem = error.errors()[0]
        subject = "".join(f"{str(name).replace('_', ' ')}: " for name in problem["loc"])
        raise Refused(f"Nothing was changed: {subject}{cause_of(problem)}.") from None


def _read(name: str, text: str, zone: ZoneInfo) -> object:
    text = text.strip()
    if text.lower() in ("", _NONE):
        return _UNSET.get(name)
    return times.read_time(text, zone, _TIMES_OF_DAY[name]) if name in _TIMES_OF_DAY else text.removesuffix("%")


def _differences(before: Value, after: Value, zone: ZoneInfo) -> str:
    return "; ".join(
        f"{name.replace('_', ' ')}: {_describe(old, zone)} → {_describe(getattr(after, name), zone)}"
        for name, old in before
        if old != getattr(after, name)
    )


def _describe(value: object, zone: ZoneInfo) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return times.written(value, zone)
    return _NONE if value is None else str(value).removesuffix(".0")
