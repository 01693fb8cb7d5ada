"""Signing in and out, setting a password, and one's own API tokens."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader import clock
from grader.accounts import browser, guesses, passwords, tokens
from grader.accounts.passwords import SignIn
from grader.errors import Refused
from grader.portal.context import account, course, database, signed_in
from grader.portal.errors import refusal_headers

pages = Blueprint("accounts", __name__)
pages.before_app_request(browser.identify)


@pages.route("/login", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    target, login = request.args.get("next", ""), request.form.get("login", "")
    if request.method != "POST":
        return redirect(browser.local(target)) if "account" in g else sign_in_page()
    try:
        return browser.open_session(_proven(login, request.form.get("password", "")), target)
    except Refused as error:
        return sign_in_page(str(error), login), error.status, refusal_headers(error)


def sign_in_page(problem: str | None = None, login: str = "") -> str:
    has_provider = course().settings.oidc_issuer is not None
    return render_template("accounts/sign_in.html", login=login, problem=problem, has_provider=has_provider)


def _proven(login: str, password: str) -> SignIn:
    bucket = guesses.bucket(login, browser.mark(login))
    guesses.allow(database(), bucket, clock.now())
    with database().reading() as session:
        proven = passwords.check(session, login, password)
    if proven is None:
        raise Refused("The login or the password is wrong.")
    guesses.forgive(database(), bucket)
    return proven


@pages.post("/logout")
def sign_out() -> ResponseReturnValue:
    browser.close_session()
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
        proven = passwords.use_link(session, secret, password_hash, clock.now())
    response = browser.open_session(proven)
    flash("Your password is set, and you are signed in.")
    return response


@pages.route("/account", methods=["GET", "POST"])
@signed_in
def show() -> str:
    """A new token is shown in the answer to its own form, so that no cookie or address ever holds it."""
    secret = None
    if request.method == "POST":
        with database().writing() as session:
            secret = tokens.issue(session, account(), clock.now(), request.form.get("label", ""))
    with database().reading() as session:
        issued = tokens.issued(session, account())
    return render_template("accounts/show.html", issued=issued, secret=secret, longest=tokens.MAX_LABEL)


@pages.post("/account/tokens/<id:token_id>/revoke")
@signed_in
def revoke_token(token_id: int) -> ResponseReturnValue:
    with database().writing() as session:
        tokens.revoke(session, account(), token_id)
    flash("The token is revoked.")
    return redirect(url_for("accounts.show"), 303)
