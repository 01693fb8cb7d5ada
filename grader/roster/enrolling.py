"""Bringing the class into line with a roster: all of it, or nothing."""

from dataclasses import asdict, dataclass, field, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import audit, logins
from grader.accounts import directory
from grader.accounts.models import Enrolment, Role, User
from grader.audit import Actor, Topic
from grader.errors import Refused
from grader.exercises import rulebook
from grader.lms.person import Person
from grader.lms.roster import Roster, RowMessage
from grader.lms.roster.rows import quoted
from grader.lms.systems import canvas
from grader.roster import matching, renaming

_NOT_SHOWN = ("canvas_name", "canvas_login")


@dataclass(frozen=True)
class RosterChange:
    login: str
    name: str
    detail: str = ""


@dataclass
class ImportPlan:
    """What an import does."""

    kind: str
    problems: list[RowMessage]
    skipped: list[RowMessage]
    added: list[RosterChange] = field(default_factory=list)
    changed: list[RosterChange] = field(default_factory=list)
    dropped: list[RosterChange] = field(default_factory=list)
    unchanged: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts = f"{len(self.added)} added, {len(self.changed)} changed, {len(self.dropped)} dropped"
        return f"{counts}, {self.unchanged} unchanged"


def plan(session: Session, roster: Roster, *, drop_missing: bool) -> ImportPlan:
    return _match(session, roster, drop_missing=drop_missing)[0]


def enrol(session: Session, actor: Actor, roster: Roster, *, drop_missing: bool) -> ImportPlan:
    rulebook.lock_course(session)
    planned, matched, dropped = _match(session, roster, drop_missing=drop_missing)
    if planned.problems:
        raise Refused("Nothing was imported, because some rows have errors.")
    joining = [user.login if user else _login(person) for person, user in matched if _is_joining(user)]
    directory.admit(session, joining)
    for person, user in matched:
        if user is None:
            details = _given(person) | {"login": _login(person)}
            session.add(User(role=Role.STUDENT, enrolment=Enrolment.LISTED, created_at=actor.at, **details))
            continue
        if user.account.is_dropped:
            audit.record(session, actor, Topic.ENROLMENT, "Enrolled a student again", subject=user.account)
        user.enrolment = Enrolment.LISTED
        details = _details(person, user)
        if "login" in details:
            renaming.rename(session, actor, user.login, details["login"])
        for name, value in details.items():
            setattr(user, name, value)
    for user in dropped:
        user.enrolment = Enrolment.DROPPED
        audit.record(session, actor, Topic.ENROLMENT, "Dropped a student", subject=user.account)
    if planned.added or planned.changed or planned.dropped:
        audit.record(session, actor, Topic.ROSTER, "Imported a roster", planned.summary)
    return planned


def _is_joining(user: User | None) -> bool:
    return user is None or user.enrolment is Enrolment.REMOVED


def _match(
    session: Session, roster: Roster, *, drop_missing: bool
) -> tuple[ImportPlan, list[tuple[Person, User | None]], list[User]]:
    users = session.scalars(select(User).order_by(User.login)).all()
    known = matching.Directory(users)
    identified = {row: known.identified(person) for row, person in roster.people.items()}
    taken = {user for found in identified.values() for user in found}
    accounts, resembled = dict[int, list[User]](), dict[int, list[User]]()
    for row, person in roster.people.items():
        resembled[row] = [] if identified[row] else [user for user in known.resembling(person) if user not in taken]
        accounts[row] = identified[row] or [user for user in resembled[row] if matching.is_same_person(person, user)]
    # Someone who was added by hand was never on a roster, so being absent from this one says nothing.
    listed = {user for user in users if user.role is Role.STUDENT and user.enrolment is Enrolment.LISTED}
    leaving = listed.difference(*accounts.values()) if drop_missing else set()
    planned = ImportPlan(roster.kind, list(roster.problems), list(roster.skipped))
    if roster.guessed_encoding:
        accented = [person.name for person in roster.people.values() if person.name and not person.name.isascii()]
        planned.warnings.append(
            f"The file does not state its encoding, and was read as {roster.guessed_encoding}"
            f"{': ' if accented else ''}{'; '.join(accented[:5])}. "
            "If any name looks wrong, name the encoding, or save the file as CSV UTF-8."
        )
    matched: list[tuple[Person, User | None]] = []
    rows: dict[str, int] = {}
    for row, person in roster.people.items():
        found, alike = accounts[row], resembled[row]
        if not found:
            namesakes = (user for user in known.sharing_a_name(person) if user in leaving)
            alike += [user for user in namesakes if not matching.can_tell_apart(person, user)]
        login = found[0].login if found else _login(person)
        if problem := _problem(person, found, alike, roster.guessed_encoding):
            planned.problems.append(RowMessage(row, problem))
        elif (earlier := rows.setdefault(login, row)) != row:
            planned.problems.append(RowMessage(row, f"It is {login}, as row {earlier} is."))
        elif found and found[0].role is not Role.STUDENT:
            planned.skipped.append(RowMessage(row, f"{login} is on the staff."))
        else:
            kept = _with_login_kept(session, planned, row, person, found[0]) if found else person
            matched.append((kept, found[0] if found else None))
            _note(planned, *matched[-1])
            if alike and not found:
                planned.warnings.append(
                    f"Row {row} adds {login}, who resembles {alike[0].login}. "
                    "If they are one person, give the row that account's login or student ID."
                )
    if not roster.people and not planned.problems:
        raise Refused("The file lists no student.")
    dropped = [] if planned.problems else [user for user in users if user in leaving]
    added = [person for person, user in matched if user is None]
    if any(not matching.can_tell_apart(person, user) for person in added for user in dropped):
        planned.warnings.append(
            "The file adds and drops students, and has no login or email of the kind that those dropped have. "
            "If one of them is also among those added, give that row the account's login or student ID."
        )
    planned.dropped = [RosterChange(user.login, user.name) for user in dropped]
    planned.problems.sort(key=lambda remark: remark.row)
    return planned, matched, dropped


def _with_login_kept(session: Session, planned: ImportPlan, row: int, person: Person, user: User) -> Person:
    """One course's roster neither renames an account that is used outside it, nor takes the login of one."""
    new = _details(person, user).get("login")
    if new is None or not any(directory.is_used_elsewhere(session, each) for each in (user.login, new)):
        return person
    planned.warnings.append(
        f"Row {row} gives {user.login} the login {new}, but one of the two is also used outside this course. "
        "The login stays as it is. An administrator can change one with `warpgrade user rename`."
    )
    return replace(person, login=user.login)


def _problem(person: Person, found: list[User], alike: list[User], guessed_encoding: str | None) -> str | None:
    if len(found) > 1:
        return f"It fits both {found[0].login} and {found[1].login}."
    if not found:
        for user in alike:
            if user.name and user.role is Role.STUDENT and not matching.can_tell_apart(person, user):
                column, value = ("email", user.email) if person.login else ("login", user.login)
                return (
                    f"It may be {user.login} ({user.name}), but shares no login, email or ID with that account. "
                    f"In a column '{column}', give it {value}, or its own {column} if it is someone else."
                )
        return None
    if not alike and matching.is_someone_else(person, user := found[0]):
        shared = "email" if person.email and person.email == user.email else "ID"
        return (
            f"It has the {shared} of {user.login}, but another name, and another login, email or ID. "
            "If it is the same student, import the new name first, with the rest unchanged."
        )
    for stored, given in matching.garbled(person, found[0], is_guessed=bool(guessed_encoding)):
        cure = f"It was read as {guessed_encoding}. Name the file's encoding" if guessed_encoding else "Type it again"
        return f"It would turn {quoted(stored)} into {quoted(given)}. {cure}, or save the original as CSV UTF-8."
    return None


def _note(planned: ImportPlan, person: Person, user: User | None) -> None:
    if user is None:
        planned.added.append(RosterChange(_login(person), person.name or "", person.section or ""))
        return
    differences = [
        f"{name.replace('_', ' ')}: {getattr(user, name) or '(none)'} → {value or '(none)'}"
        for name, value in _details(person, user).items()
        if name not in _NOT_SHOWN
    ]
    differences += ["enrolled again"] if user.account.is_dropped else []
    if differences:
        planned.changed.append(RosterChange(user.login, user.name, "; ".join(differences)))
    else:
        planned.unchanged += 1


def _given(person: Person) -> dict[str, str]:
    """A column that the file lacks leaves what is stored, and so does an empty cell, unless it is the section's."""
    return {name: value for name, value in asdict(person).items() if value or (name == "section" and value is not None)}


def _details(person: Person, user: User) -> dict[str, str]:
    """What the row changes. What Canvas merely repeats, as our export to it does, undoes no other roster's change."""
    given, repeated = _given(person), list[str]()
    if person.canvas_name == (user.canvas_name or canvas.listed_name(user.name)):
        repeated += ["name", "canvas_name"]
    if person.canvas_login == (user.canvas_login or user.login):
        repeated += ["login", "canvas_login"]
    elif person.canvas_login and user.login == user.email and user.canvas_login.lower() in ("", person.login):
        repeated.append("login")  # Canvas's login has not changed, and the student signs in by email.
    return {name: value for name, value in given.items() if name not in repeated and value != getattr(user, name)}


def _login(person: Person) -> str:
    return person.login or logins.canonical(person.email or "") or ""
