"""Bringing the class into line with a roster: all of it, or nothing."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts import logins
from grader.accounts.models import Enrolment, Role, User
from grader.audit import log
from grader.audit.log import Act
from grader.errors import Refused
from grader.lms.person import Person
from grader.lms.roster import Remark, Roster
from grader.rules import rulebook

_KEYS = ("login", "canvas_id", "student_id", "email")


@dataclass(frozen=True)
class Change:
    login: str
    name: str
    detail: str = ""


@dataclass
class Plan:
    """What an import does."""

    kind: str
    problems: list[Remark]
    skipped: list[Remark]
    added: list[Change] = field(default_factory=list)
    changed: list[Change] = field(default_factory=list)
    dropped: list[Change] = field(default_factory=list)
    unchanged: int = 0

    @property
    def summary(self) -> str:
        counts = f"{len(self.added)} added, {len(self.changed)} changed, {len(self.dropped)} dropped"
        return f"{counts}, {self.unchanged} unchanged"


def plan(session: Session, roster: Roster, *, drop_missing: bool) -> Plan:
    return _match(session, roster, drop_missing=drop_missing)[0]


def enrol(session: Session, act: Act, roster: Roster, *, drop_missing: bool) -> Plan:
    rulebook.take_turn(session)
    planned, matched, dropped = _match(session, roster, drop_missing=drop_missing)
    if planned.problems:
        raise Refused("Nothing was imported, because some rows have errors.")
    for person, user in matched:
        if user is None:
            user = User(login=_login(person), role=Role.STUDENT, created_at=act.at)
            session.add(user)
        elif user.enrolment is Enrolment.DROPPED:
            log.record(session, act, "Enrolled a student again", subject=user.account)
        user.enrolment = Enrolment.LISTED
        for name, value in _details(person).items():
            setattr(user, name, value)
    for user in dropped:
        user.enrolment = Enrolment.DROPPED
        log.record(session, act, "Dropped a student", subject=user.account)
    if planned.added or planned.changed or planned.dropped:
        log.record(session, act, "Imported a roster", planned.summary)
    return planned


def _match(
    session: Session, roster: Roster, *, drop_missing: bool
) -> tuple[Plan, list[tuple[Person, User | None]], list[User]]:
    users = session.scalars(select(User).order_by(User.login)).all()
    known: dict[tuple[str, str], list[User]] = defaultdict(list)
    for user in users:
        for key in _KEYS:
            known[key, getattr(user, key).lower()].append(user)
    planned = Plan(roster.kind, list(roster.problems), list(roster.skipped))
    matched: list[tuple[Person, User | None]] = []
    rows: dict[str, int] = {}
    for row, person in roster.people.items():
        found = _candidates(person, known)
        login = found[0].login if found else _login(person)
        if len(found) > 1:
            planned.problems.append(Remark(row, f"It fits both {found[0].login} and {found[1].login}."))
        elif found and _is_someone_else(person, found[0]):
            planned.problems.append(Remark(row, f"It has the ID of {login}, but another name and login or email."))
        elif (earlier := rows.setdefault(login, row)) != row:
            planned.problems.append(Remark(row, f"It is {login}, as row {earlier} is."))
        elif found and found[0].role is not Role.STUDENT:
            planned.skipped.append(Remark(row, f"{login} is on the staff."))
        else:
            matched.append((person, found[0] if found else None))
            _note(planned, *matched[-1])
    if not roster.people and not planned.problems:
        raise Refused("The file lists no student.")
    # Someone who was added by hand was never on a roster, so being absent from this one says nothing.
    listed = (user for user in users if user.role is Role.STUDENT and user.enrolment is Enrolment.LISTED)
    dropped = [user for user in listed if drop_missing and not planned.problems and user.login not in rows]
    planned.dropped = [Change(user.login, user.name) for user in dropped]
    planned.problems.sort(key=lambda remark: remark.row)
    return planned, matched, dropped


def _candidates(person: Person, known: dict[tuple[str, str], list[User]]) -> list[User]:
    """Everyone with whom the row shares an identifier."""
    clues = [*((key, getattr(person, key)) for key in _KEYS), ("login", person.email)]
    return list(dict.fromkeys(user for key, value in clues if value for user in known.get((key, value.lower()), ())))


def _is_someone_else(person: Person, user: User) -> bool:
    """An ID alone joins them, and may be a mere row number. Taken at its word, it would hand over the grades."""
    if user.login in (person.login, person.email) or (person.email and person.email == user.email):
        return False
    contradicts = (person.email and user.email) or (person.login and user.login != user.email)
    return bool(contradicts) and not (person.name and person.name == user.name)


def _note(planned: Plan, person: Person, user: User | None) -> None:
    if user is None:
        planned.added.append(Change(_login(person), person.name or "", person.section or ""))
        return
    differences = [
        f"{name.replace('_', ' ')}: {getattr(user, name) or '(none)'} → {value or '(none)'}"
        for name, value in _details(person).items()
        if value != getattr(user, name)
    ]
    differences += ["enrolled again"] if user.enrolment is Enrolment.DROPPED else []
    if differences:
        planned.changed.append(Change(user.login, user.name, "; ".join(differences)))
    else:
        planned.unchanged += 1


def _details(person: Person) -> dict[str, str]:
    """A column that the file lacks leaves what is stored, and so does an empty cell, unless it is the section's."""
    given = {name: value for name, value in asdict(person).items() if name != "login"}
    return {name: value for name, value in given.items() if value or (name == "section" and value is not None)}


def _login(person: Person) -> str:
    return person.login or logins.canonical(person.email or "") or ""
