"""Signing in and out, and setting a password."""

from flask import flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError

from grader import clock, logins
from grader.accounts import login_throttle, passwords
from grader.accounts.passwords import LinkOwner, SignIn
from grader.errors import Refused
from grader.portal import browser
from grader.portal.context import database, installation, principal
from grader.portal.errors import expired
from grader.portal.forms.handling import FormPost, earlier_outcome, once
from grader.portal.forms.replay import FormResult
from grader.portal.pages import InstallationPages

pages = InstallationPages("accounts", __name__)


@pages.route("/login", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    target, login = request.args.get("next", ""), request.form.get("login", "")
    if request.method != "POST":
        return redirect(browser.local(target)) if "principal" in g else sign_in_page()
    try:
        return browser.open_session(_authenticate(login, request.form.get("password", "")), target)
    except Refused as error:
        return sign_in_page(str(error), login), error.status, error.headers


def sign_in_page(problem: str | None = None, login: str = "") -> str:
    has_provider = installation().settings.oidc_issuer is not None
    return render_template("accounts/sign_in.html", login=login, problem=problem, has_provider=has_provider)


def _authenticate(login: str, password: str) -> SignIn:
    bucket = login_throttle.bucket(login, browser.device_id(login))
    login_throttle.allow(database(), bucket, clock.now())
    with database().reading() as session:
        proven = passwords.check(session, login, password)
    if proven is None:
        raise Refused("The login or the password is wrong.")
    login_throttle.reset(database(), bucket)
    return proven


@pages.post("/logout")
def sign_out() -> ResponseReturnValue:
    browser.close_session()
    return redirect(url_for("accounts.sign_in"), 303)


@pages.errorhandler(CSRFError)
def _sent_twice(error: CSRFError) -> ResponseReturnValue:
    """Signing in or out renews the forms' token, so a second click may arrive with the old one."""
    is_signed_in = "principal" in g
    is_done = {
        "accounts.sign_in": is_signed_in and principal().login == logins.canonical(request.form.get("login", "")),
        "accounts.set_password": is_signed_in and earlier_outcome() is not None,
        "accounts.sign_out": not is_signed_in,
    }
    if "form_id" in request.form and is_done.get(request.endpoint or ""):
        return redirect(browser.local(request.args.get("next", "")), 303)
    return expired(error)


@pages.route("/set-password/<secret>", methods=["GET", "POST"])
def set_password(secret: str) -> ResponseReturnValue:
    if request.method != "POST":
        return _password_page(secret)
    password = request.form.get("password", "")

    def use_link(post: FormPost) -> FormResult:
        owner = _link_owner(secret)
        if password != request.form.get("again"):
            raise Refused("The two passwords differ.")
        password_hash, current = passwords.hashed(password), None
        if owner.needs_password:
            if password == (typed := request.form.get("current", "")):
                raise Refused("Choose a password that differs from the current one.")
            current = _authenticate(owner.login, typed)
        passwords.use_link(post.session, secret, password_hash, clock.now(), current)
        return FormResult(secret=owner.login)

    try:
        login = once(use_link).secret
    except Refused as error:
        return _password_page(secret, str(error)), error.status
    with database().reading() as session:
        proven = passwords.check(session, login, password)
    if proven is None:
        raise Refused("This link has been used, and the password has been changed since.")
    response = browser.open_session(proven)
    flash("Your password is set, and you are signed in.")
    return response


def _link_owner(secret: str) -> LinkOwner:
    with database().reading() as session:
        return passwords.link_owner(session, secret, clock.now())


def _password_page(secret: str, problem: str | None = None) -> str:
    owner = _link_owner(secret)
    return render_template("accounts/password.html", owner=owner, shortest=passwords.MIN_LENGTH, problem=problem)
