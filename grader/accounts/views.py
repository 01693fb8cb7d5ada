"""Signing in and out, and setting a password."""

import re

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask import session as cookie
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user

from grader import clock
from grader.accounts import passwords
from grader.accounts.passwords import SignIn
from grader.errors import Refused
from grader.portal.context import database

pages = Blueprint("accounts", __name__)
logins = LoginManager()
logins.login_view = "accounts.sign_in"
logins.login_message = None
# It ties a session to an address, and laptops on a campus change theirs all day.
logins.session_protection = None

# Browsers read `//host` and `/\host` as another site, and drop tabs and newlines before they look.
_LOCAL_PATH = re.compile(r"/(?!/)[\w\-./%?=&~+]*", re.ASCII)


class _Visitor(UserMixin):  # type: ignore[misc]
    def __init__(self, signed_in: SignIn) -> None:
        self.account = signed_in.account
        self.id = signed_in.ticket


def _resume(ticket: str) -> _Visitor | None:
    with database().reading() as session:
        signed_in = passwords.resume(session, ticket)
    return _Visitor(signed_in) if signed_in else None


logins.user_loader(_resume)


@pages.before_app_request
def _identify() -> None:
    if request.blueprint != "api" and request.endpoint not in ("static", "healthz") and current_user.is_authenticated:
        g.account = current_user.account


@pages.route("/login", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return redirect(_next()) if "account" in g else render_template("accounts/sign_in.html", login="", problem=None)
    login = request.form.get("login", "")
    with database().reading() as session:
        signed_in = passwords.check(session, login, request.form.get("password", ""))
    if signed_in is None:
        return render_template("accounts/sign_in.html", login=login, problem="The login or the password is wrong."), 422
    _open_session(signed_in)
    return redirect(_next(), 303)


@pages.post("/logout")
def sign_out() -> ResponseReturnValue:
    logout_user()
    cookie.clear()
    return redirect(url_for("accounts.sign_in"), 303)


@pages.route("/set-password/<secret>", methods=["GET", "POST"])
def set_password(secret: str) -> ResponseReturnValue:
    with database().reading() as session:
        owner = passwords.link_owner(session, secret, clock.now())

    def form(problem: str | None = None) -> str:
        return render_template("accounts/password.html", owner=owner, shortest=passwords.MIN_LENGTH, problem=problem)

    if request.method != "POST":
        return form()
    password = request.form.get("password", "")
    if password != request.form.get("again"):
        return form("The two passwords differ."), 422
    try:
        password_hash = passwords.hashed(password)
    except Refused as error:
        return form(str(error)), error.status
    with database().writing() as session:
        signed_in = passwords.use_link(session, secret, password_hash, clock.now())
    _open_session(signed_in)
    flash("Your password is set, and you are signed in.")
    return redirect(url_for("exercises.index"), 303)


def _open_session(signed_in: SignIn) -> None:
    cookie.clear()
    login_user(_Visitor(signed_in))


def _next() -> str:
    target = request.args.get("next", "")
    return target if _LOCAL_PATH.fullmatch(target) else url_for("exercises.index")
