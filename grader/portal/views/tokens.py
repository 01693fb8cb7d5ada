"""The account's page, with its API tokens. A token opens what the sign-in that made it does."""

from flask import render_template, request
from sqlalchemy.orm import Session

from grader import clock
from grader.accounts import tokens
from grader.portal.context import account
from grader.portal.forms import FormPost, FormResult, redirect_to
from grader.portal.pages import Pages

pages = Pages("tokens", __name__)


@pages.page("/account")
def index(session: Session) -> str:
    issued = tokens.issued(session, account())
    return render_template("accounts/show.html", issued=issued, longest=tokens.MAX_LABEL)


@pages.form("/account", shown_by="tokens.index")
def make(post: FormPost) -> FormResult:
    return FormResult(secret=tokens.issue(post.session, account(), clock.now(), request.form.get("label", "")))


@pages.form("/account/tokens/<id:token_id>/revoke", shown_by="tokens.index")
def revoke(post: FormPost, token_id: int) -> FormResult:
    tokens.revoke(post.session, account(), token_id)
    return redirect_to("tokens.index", "The token is revoked.")
