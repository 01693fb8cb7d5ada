"""Reading and changing the stored rules. Who may see which exercise is decided here alone."""

from collections.abc import Mapping
from datetime import datetime
from typing import TypeVar

from pydantic import ValidationError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.accounts.models import Account, User
from grader.errors import Forbidden, Refused
from grader.exercises import catalogue
from grader.exercises.models import Exercise
from grader.rules import times
from grader.rules.models import THE_COURSE, Extension, StoredCourse
from grader.rules.terms import CourseRules, ExerciseRules, NewCourseRules, Phase, Terms
from worker.value import Value

_Rules = TypeVar("_Rules", bound=Value)


def course_rules(session: Session) -> CourseRules:
    return session.get_one(StoredCourse, THE_COURSE).rules


def terms(session: Session, account: Account) -> dict[str, Terms]:
    """By slug, drafts too."""
    course = course_rules(session)
    extended = (Extension.exercise_id == Exercise.id) & (Extension.user_id == account.id)
    rows = session.execute(
        select(Exercise.slug, Exercise.rules, Extension.due).outerjoin(Extension, extended).order_by(Exercise.id)
    )
    return {slug: Terms(slug, course, rules, due) for slug, rules, due in rows}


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


def change_course(session: Session, changes: Mapping[str, object]) -> None:
    stored = session.get_one(StoredCourse, THE_COURSE, with_for_update=True)
    stored.rules = _changed(NewCourseRules, stored.rules, changes)


def change_exercise(session: Session, slug: str, changes: Mapping[str, object]) -> None:
    exercise = catalogue.named(session, slug)
    session.refresh(exercise, with_for_update={"key_share": True})
    exercise.rules = _changed(ExerciseRules, exercise.rules, changes)


def extend(session: Session, slug: str, account: Account, due: datetime | None) -> None:
    """Give the account its own deadline, or with None take that away."""
    exercise = catalogue.named(session, slug)
    if due is None:
        session.execute(delete(Extension).filter_by(user_id=account.id, exercise_id=exercise.id))
    elif exercise.rules.due is None and exercise.rules.closes is None:
        raise Refused(f"{slug} has no deadline to extend.")
    else:
        session.merge(Extension(user_id=account.id, exercise_id=exercise.id, due=due))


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
