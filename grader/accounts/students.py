"""Listing and searching the class."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from sqlalchemy import ColumnElement, Select, func, or_, select
from sqlalchemy.orm import Session

from grader.accounts.models import OUT_OF_CLASS, Account, Enrolment, Role, User
from grader.errors import NotFound
from grader.lms.person import Person

_BETWEEN = ", "
"""What a roster puts between the sections of a student who is in several."""
_IS_STUDENT = User.role == Role.STUDENT
IS_ENROLLED = _IS_STUDENT & User.enrolment.not_in(OUT_OF_CLASS)
ENROLLED: Select[int] = select(User.id).where(IS_ENROLLED)


@dataclass(frozen=True)
class Student(Account):
    name: str
    email: str
    section: str
    student_id: str
    canvas_id: str
    canvas_name: str
    canvas_login: str

    @property
    def person(self) -> Person:
        return Person(**{each.name: getattr(self, each.name) for each in fields(Person)})

    def is_in(self, section: str) -> bool:
        return section in _parts(self.section)


def students(session: Session, condition: ColumnElement[bool] = IS_ENROLLED) -> list[Student]:
    """By login, in the same order on either database."""
    details = [getattr(User, each.name) for each in fields(Student) if each not in fields(Account)]
    query = select(User.id, User.login, User.role, User.enrolment.in_(OUT_OF_CLASS), *details).where(condition)
    return sorted((Student(*row) for row in session.execute(query)), key=lambda student: student.login)


def with_id(session: Session, user_id: int) -> Student:
    for student in students(session, User.id == user_id):
        return student
    raise NotFound("There is no such person in this course.")


def search(session: Session, words: str, section: str, *, dropped: bool) -> list[int]:
    """Ids, by login. Matched here, since SQLite knows the letter case of ASCII alone."""
    condition = _IS_STUDENT & (User.enrolment == Enrolment.DROPPED) if dropped else IS_ENROLLED
    query = select(User.id, User.section, User.login + " " + User.name + " " + User.email + " " + User.student_id)
    wanted = words.casefold().replace(",", " ").split()
    return [
        user_id
        for user_id, their_section, known in session.execute(query.where(condition).order_by(User.login))
        if (not section or section in _parts(their_section)) and all(word in known.casefold() for word in wanted)
    ]


def count(session: Session) -> int:
    return session.scalars(select(func.count()).select_from(User).where(IS_ENROLLED)).one()


def sections(session: Session) -> list[str]:
    stored = session.scalars(select(User.section).where(IS_ENROLLED).distinct())
    return sorted({section for each in stored for section in _parts(each)})


def in_sections(sections: Iterable[str]) -> ColumnElement[bool]:
    """Not by LIKE, which ignores letter case on SQLite alone."""
    padded = _BETWEEN + User.section + _BETWEEN
    return or_(*(func.replace(padded, f"{_BETWEEN}{section}{_BETWEEN}", "") != padded for section in sections))


def _parts(sections: str) -> list[str]:
    return sections.split(_BETWEEN) if sections else []
