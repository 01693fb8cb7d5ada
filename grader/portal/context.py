"""What a view knows of its request: the course, and who is asking."""

import re
from typing import cast
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from flask import current_app, g, redirect, request, url_for
from flask_wtf import CSRFProtect
from werkzeug import Response
from werkzeug.routing import BaseConverter

from grader.accounts.directory import Membership
from grader.accounts.models import Account, Principal
from grader.course import Course, Installation
from grader.errors import Forbidden
from grader.exercises import rulebook
from grader.storage.database import Database

csrf = CSRFProtect()
SIGNED_OUT = "You were signed out, so nothing was sent. Sign in, in a new tab, and try again."
OTHER_SIGN_IN = (
    "Your sign-in was given by the staff of one course, so it does not open another. Come from that course's page in "
    "the LMS, sign in through your university, or ask that course's staff for a password link."
)


def require_sign_in() -> Response | None:
    """Redirects a stranger's GET to the sign-in page. A POST gets an error page, which shows its text."""
    if "principal" in g:
        return None
    if request.method == "POST":
        raise Forbidden(SIGNED_OUT)
    return redirect(f"{url_for('accounts.sign_in')}?{urlencode({'next': request.full_path.removesuffix('?')})}")


def installation() -> Installation:
    found: Installation = current_app.extensions["installation"]
    return found


def course() -> Course:
    """In a view of a course."""
    found: Course = g.course
    return found


def course_url() -> str:
    """What `warpgrade submit` is given as the course's address."""
    return installation().url + url_for("exercises.index").removesuffix("/")


def database() -> Database:
    """The course's or, in a view that is outside every course, the installation's."""
    return course().database if "course" in g else installation().database


def principal() -> Principal:
    """Who is signed in, in a view that needs a sign-in."""
    found: Principal = g.principal
    return found


def memberships() -> list[Membership]:
    """The courses of whoever is signed in."""
    found: list[Membership] = g.get("memberships", [])
    return found


def account() -> Account:
    """The person asking, in a view of a course that needs a sign-in or a token."""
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


class RowId(BaseConverter):
    """An id in an address. One that does not fit an integer column is simply not found."""

    regex = "[1-9][0-9]{0,8}"

    def to_python(self, value: str) -> int:
        return int(value)


def id_argument(name: str) -> int | None:
    value = request.args.get(name, "")
    return int(value) if re.fullmatch(RowId.regex, value) else None
