"""A browser's cookies: its session, and a device id that gives it its own limit on wrong passwords."""

import re
import secrets
from datetime import timedelta

from flask import current_app, g, redirect, request, url_for
from flask import session as cookie
from flask_wtf.csrf import generate_csrf
from itsdangerous import BadSignature, URLSafeTimedSerializer
from werkzeug import Response

from grader.accounts import directory, sessions
from grader.accounts.passwords import SignIn
from grader.portal.context import database

# Browsers read `//host` and `/\host` as another site, and drop tabs and newlines before they look.
_LOCAL_PATH = re.compile(r"/(?!/)[\w\-./%?=&~+]*", re.ASCII)
_SECRET, _KEY = "session_secret", "session_key"
_DEVICE_COOKIE = "warpgrade_browser"
_DEVICE_SECONDS = int(timedelta(days=180).total_seconds())


def identify() -> None:
    if _KEY in cookie:
        with database().reading() as session:
            if owner := sessions.owner(session, cookie[_SECRET], cookie[_KEY]):
                login, only_courses = owner.login, owner.only_courses
                g.principal, g.memberships = owner, directory.memberships(session, login, only_courses)
                g.closed_course_ids = directory.closed_to(session, login, only_courses)


def open_session(signed_in: SignIn, target: str = "") -> Response:
    """The answer that signs the browser in and sends it on."""
    with database().writing() as session:
        sessions.end(session, cookie.get(_SECRET, ""))
        secret = sessions.start(session, signed_in.login, signed_in.only_courses)
    _renew_cookie()
    cookie[_SECRET], cookie[_KEY] = secret, signed_in.session_key
    response = redirect(local(target), 303)
    response.set_cookie(
        _DEVICE_COOKIE,
        _signer(signed_in.login).dumps(secrets.token_hex(16)),
        max_age=_DEVICE_SECONDS,
        path=url_for("accounts.sign_in"),
        secure=current_app.config["SESSION_COOKIE_SECURE"],
        httponly=True,
        samesite="Strict",
    )
    return response


def widen_session(signed_in: SignIn) -> None:
    """For a browser that is signed in to this account already."""
    with database().writing() as session:
        sessions.widen(session, cookie[_SECRET], signed_in.only_courses)


def close_session() -> None:
    """Copies of this browser's cookie stop working too. The person's other browsers stay signed in."""
    with database().writing() as session:
        sessions.end(session, cookie.get(_SECRET, ""))
    _renew_cookie()


def _renew_cookie() -> None:
    """Make the CSRF token now. Otherwise two tabs would each make one, and invalidate each other's forms."""
    cookie.clear()
    generate_csrf()


def device_id(login: str) -> str:
    """This browser's id if its last sign-in was to `login`, and otherwise an empty string."""
    try:
        return str(_signer(login).loads(request.cookies.get(_DEVICE_COOKIE, ""), max_age=_DEVICE_SECONDS))
    except BadSignature:
        return ""


def local(target: str) -> str:
    return target if _LOCAL_PATH.fullmatch(target) else url_for("exercises.index")


def _signer(login: str) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(current_app.config["SECRET_KEY"], salt=f"browser:{login.strip().lower()}")
