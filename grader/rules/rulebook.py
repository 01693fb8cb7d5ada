"""Reading and changing the stored rules. Who may see which exercise is decided here alone."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import Account, User
from grader.audit import log
from grader.audit.log import Act
from grader.errors import Forbidden, Refused
from grader.exercises import catalogue
from grader.exercises.models import Exercise
from grader.grades.models import StoredOverride
from grader.rules import times
from grader.rules.models import THE_COURSE, Extension, StoredCourse
from grader.rules.terms import CourseRules, ExerciseRules, NewCourseRules, Phase, Terms
from worker.value import Value

_Rules = TypeVar("_Rules", bound=Value)
_NONE = "none"
_TIMES_OF_DAY = {"opens": times.START_OF_DAY, "due": times.END_OF_DAY, "closes": times.END_OF_DAY}


def course_rules(session: Session) -> CourseRules:
    return session.get_one(StoredCourse, THE_COURSE).rules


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
    usual = {each.id: Terms(each.slug, course, each.rules) for each in exercises}

    def own(key: tuple[int, int]) -> Terms:
        shared = usual[key[1]]
        return replace(shared, extension=due.get(key), override=set_by_hand.get(key)) if key in apart else shared

    return {user: {each.slug: own((user, each.id)) for each in exercises} for user in user_ids}


def terms(session: Session, account: Account) -> dict[str, Terms]:
    return terms_of(session, [account.id])[account.id]


def known_terms(session: Session, account: Account) -> dict[str, Terms]:
    return {slug: each for slug, each in terms(session, account).items() if may_know(account, each.rules)}


def may_know(account: Account, rules: ExerciseRules) -> bool:
    """To a student, a draft does not exist."""
    return account.is_staff or not rules.draft


def may_read(account: Account, terms: Terms, now: datetime) -> bool:
    return account.is_staff or terms.phase(now) not in (Phase.DRAFT, Phase.UPCOMING)


def admit(session: Session, account: Account, slug: str, now: datetime) -> Terms:
    """The terms of an exercise that the account may read and practise on."""
    known = known_terms(session, account)
    if slug not in known:
        raise catalogue.no_such(slug, known)
    terms = known[slug]
    if terms.rules.opens and not may_read(account, terms, now):
        raise Forbidden(f"This exercise opens on {times.written(terms.rules.opens, terms.course.zone)}.")
    return terms


def take_turn(session: Session) -> StoredCourse:
    """Changes to the whole course pass this point one at a time."""
    return session.get_one(StoredCourse, THE_COURSE, with_for_update=True, populate_existing=True)


def change_course(session: Session, act: Act, changes: Mapping[str, object]) -> None:
    stored = take_turn(session)
    before, stored.rules = stored.rules, _changed(NewCourseRules, stored.rules, changes)
    _record(session, act, "Changed the course's rules", before, stored.rules)


def change_exercise(session: Session, act: Act, slug: str, changes: Mapping[str, object]) -> None:
    """A time may be given as staff write it, and any value as text. Empty text and `none` remove one."""
    exercise, zone = catalogue.to_change(session, slug), course_rules(session).zone
    read = {name: _read(name, value, zone) if isinstance(value, str) else value for name, value in changes.items()}
    before, exercise.rules = exercise.rules, _changed(ExerciseRules, exercise.rules, read)
    _record(session, act, f"Changed the rules of {slug}", before, exercise.rules)


def extend(session: Session, act: Act, slug: str, accounts: Iterable[Account], due: str) -> None:
    """Give the accounts a deadline of their own, or with `none` take it away."""
    exercise, zone = catalogue.to_change(session, slug), course_rules(session).zone
    until = None if due.strip().lower() == _NONE else times.read_time(due, zone, times.END_OF_DAY)
    if until and exercise.rules.deadline is None:
        raise Refused(f"{slug} has no deadline to extend.")
    for account in dict.fromkeys(accounts):
        if until:
            session.merge(Extension(user_id=account.id, exercise_id=exercise.id, due=until))
            log.record(session, act, f"Gave an extension for {slug}", f"Due {times.written(until, zone)}", account)
        elif stored := session.get(Extension, (account.id, exercise.id)):
            session.delete(stored)
            log.record(session, act, f"Removed an extension for {slug}", subject=account)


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
        raise Refused(f"Nothing was changed: {subject}{problem['msg'].removeprefix('Value error, ')}.") from None


def _read(name: str, text: str, zone: ZoneInfo) -> object:
    text = text.strip()
    if text.lower() in ("", _NONE):
        return 0 if name == "late_penalty" else None
    return times.read_time(text, zone, _TIMES_OF_DAY[name]) if name in _TIMES_OF_DAY else text.removesuffix("%")


def _record(session: Session, act: Act, what: str, before: Value, after: Value) -> None:
    zone = course_rules(session).zone

    def told(value: object) -> str:
        return times.written(value, zone) if isinstance(value, datetime) else str(value).removesuffix(".0")

    changes = [(name, old, getattr(after, name)) for name, old in before if old != getattr(after, name)]
    if changes:
        detail = "; ".join(f"{name.replace('_', ' ')}: {told(old)} → {told(new)}" for name, old, new in changes)
        log.record(session, act, what, detail)
