"""What a view knows of its request: the course, and who is asking."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, cast
from zoneinfo import ZoneInfo

from flask import current_app, g, request
from flask.typing import ResponseReturnValue
from flask_login import login_required
from flask_wtf import CSRFProtect

from grader.accounts.models import Account
from grader.course import Course
from grader.errors import Forbidden
from grader.rules import rulebook
from grader.storage.database import Database

csrf = CSRFProtect()
SIGNED_OUT = "You were signed out, so nothing was sent. Sign in, in a new tab, and try again."
_P = ParamSpec("_P")
_View = Callable[_P, ResponseReturnValue]


def signed_in(view: _View[_P]) -> _View[_P]:
    """Sends a stranger to the sign-in page; but answers a form with an error page, which hands its text back."""
    or_sign_in = cast(_View[_P], login_required(view))

    @wraps(view)
    def guarded(*arguments: _P.args, **named: _P.kwargs) -> ResponseReturnValue:
        if request.method == "POST" and "account" not in g:
            raise Forbidden(SIGNED_OUT)
        return or_sign_in(*arguments, **named)

    return guarded


def staff_only(view: _View[_P]) -> _View[_P]:
    @wraps(view)
    def guarded(*arguments: _P.args, **named: _P.kwargs) -> ResponseReturnValue:
        if not account().is_staff:
            raise Forbidden("This is for the course staff.")
        return view(*arguments, **named)

    return signed_in(guarded)


def course() -> Course:
    found: Course = current_app.extensions["course"]
    return found


def database() -> Database:
    return course().database


def account() -> Account:
    """The person asking, in a view that needs a sign-in or a token."""
    found: Account = g.account
    return found


def zone() -> ZoneInfo:
    if "zone" not in g:
        with database().reading() as session:
            g.zone = rulebook.course_rules(session).zone
    return cast(ZoneInfo, g.zone)


def wants_json() -> bool:
    """True for the API, and for a page's script."""
    return request.path.startswith("/api/") or request.accept_mimetypes.best == "application/json"
