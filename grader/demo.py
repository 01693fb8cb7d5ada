"""The accounts and the class of `serve --demo`. Its work is the exercises' own starters, mistakes and solutions."""

import random
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader.accounts import directory, passwords, people
from grader.accounts.models import Enrolment, Role, StoredAccount, User
from grader.exercises import catalogue
from grader.handins.files import HandIn, HandInFile
from grader.storage.database import Database
from grader.submissions import intake
from grader.submissions.models import PRIORITIES, Run, RunKind, Submission
from worker.exercise.revision import Revision

_STUDENTS = 24
_EXERCISES = 4
_DAYS_APART = 4


@dataclass(frozen=True)
class DemoLogin:
    login: str
    password: str | None
    """None where a real account has this login, and was left as it is."""


def set_up_demo(database: Database, now: datetime) -> list[DemoLogin]:
    with database.writing() as session:
        fill(session, now)
    return prepare(database, now)


def fill(session: Session, now: datetime) -> None:
    """Only a course that nobody has used. The work waits behind anything that a visitor sends."""
    real_people = select(User.id).join(StoredAccount).where(~StoredAccount.demo)
    if session.scalar(select(Submission.id).limit(1)) or session.scalar(real_people.limit(1)):
        return
    chance, revisions = random.Random(1), catalogue.all_current(session)[:_EXERCISES]
    users = [_student(number, now) for number in range(1, _STUDENTS + 1)]
    if not all(_demo_account(session, user.login) for user in users):
        return
    session.add_all(users)
    session.flush()
    sent = []
    for age, revision in enumerate(reversed(revisions)):
        for user in chance.sample(users, _STUDENTS - 7 + 2 * age):
            when = now - timedelta(days=_DAYS_APART * age + 1 + chance.triangular(0, 8, 0))
            for source in _attempts(chance, revision, pass_rate=0.25 + 0.18 * age):
                when += timedelta(hours=chance.uniform(0.2, 5))
                sent.append((when, user, revision.slug, source))
    for when, user, slug, source in sorted(sent, key=lambda each: each[0]):
        code = tuple(HandInFile(name, None, text.encode()) for name, text in source.items())
        intake.submit(session, user.account, slug, HandIn(code, label=f"{slug}.{'zip' if code[1:] else 'cu'}"), when)
    session.execute(update(Run).values(kind=RunKind.DEMO, priority=PRIORITIES[RunKind.DEMO]))


def _student(number: int, now: datetime) -> User:
    login = f"demo-{number:02}"
    details = {"name": f"Demo Student {number}", "email": f"{login}@example.edu", "section": "AB"[number % 2]}
    return User(login=login, role=Role.STUDENT, enrolment=Enrolment.LISTED, created_at=now, **details)


def _attempts(chance: random.Random, revision: Revision, pass_rate: float) -> list[dict[str, str]]:
    wrong = [revision.handed_in(f"mistakes/{name}") for name in sorted(revision.settings.mistakes)]
    wrong = wrong or [revision.starter_files]
    if chance.random() < pass_rate:
        return [*chance.choices(wrong, k=chance.choice((0, 0, 1))), revision.solution_files]
    return chance.choices(wrong, k=chance.choice((1, 1, 3)))


def prepare(database: Database, now: datetime) -> list[DemoLogin]:
    """One account for each role, named after it. Only hashes are kept, so every start draws new passwords."""
    logins = []
    for role in Role:
        password = secrets.token_hex(8)
        password_hash = passwords.hashed(password)
        with database.writing() as session:
            if account := _demo_account(session, role.value):
                passwords.replace(account, password_hash, demo=True)
                if not people.user_named(session, account.login):
                    people.add(session, account.login, role, now)
            logins.append(DemoLogin(role.value, password if account else None))
    return logins


def _demo_account(session: Session, login: str) -> StoredAccount | None:
    """Made if the login is free. None where a real account has it."""
    account = directory.named(session, login) or StoredAccount(login=login, demo=True)
    session.add(account)
    session.flush()
    return account if account.demo else None
