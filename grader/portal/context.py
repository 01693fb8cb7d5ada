"""What a view knows of its request: the course, and who is asking."""

from collections.abc import Callable
from typing import ParamSpec, cast

from flask import current_app, g
from flask.typing import ResponseReturnValue
from flask_login import login_required
from flask_wtf import CSRFProtect

from grader.accounts.models import Account
from grader.course import Course
from grader.storage.database import Database

csrf = CSRFProtect()
_P = ParamSpec("_P")


def signed_in(view: Callable[_P, ResponseReturnValue]) -> Callable[_P, ResponseReturnValue]:
    """Sends a stranger to the sign-in page. Flask-Login's decorator, which has no types of its own."""
    return cast(Callable[_P, ResponseReturnValue], login_required(view))


def database() -> Database:
    course: Course = current_app.extensions["course"]
    return course.database


def account() -> Account:
    """The person asking, in a view that needs a sign-in or a token."""
    found: Account = g.account
    return found
