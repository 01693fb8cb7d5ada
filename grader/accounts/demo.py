"""The three accounts of `serve --demo`."""

import secrets
from dataclasses import dataclass
from datetime import datetime

from grader.accounts import passwords, people
from grader.accounts.models import Role, User
from grader.storage.database import Database


@dataclass(frozen=True)
class DemoLogin:
    login: str
    password: str | None
    """None where a real account has this login, and was left as it is."""


def prepare(database: Database, now: datetime) -> list[DemoLogin]:
    """One account for each role, named after it. Only hashes are kept, so every start draws new passwords."""
    logins = []
    for role in Role:
        password = secrets.token_hex(8)
        password_hash = passwords.hashed(password)
        with database.writing() as session:
            user = people.user_named(session, role.value) or User(
                login=role.value, role=role, demo=True, created_at=now
            )
            if user.demo:
                passwords.replace(user, password_hash, demo=True)
                session.add(user)
            logins.append(DemoLogin(user.login, password if user.demo else None))
    return logins
