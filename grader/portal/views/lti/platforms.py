"""The administrator's page for LTI: registrations, their deployments, and our keys."""

from dataclasses import asdict, fields

from flask import render_template, request
from sqlalchemy.orm import Session

from grader import clock
from grader.lti import keys, platforms, registration
from grader.lti.models import Platform
from grader.lti.platforms import Registration
from grader.portal.context import database
from grader.portal.forms import FormPost, FormResult, redirect_to
from grader.portal.forms.versions import FormVersion
from grader.portal.pages import AdministratorPages
from grader.portal.views.lti.common import tool

pages = AdministratorPages("lti_platforms", __name__)
_PAGE = "lti_platforms.index"


@pages.page("/lms")
def index(session: Session) -> str:
    now = clock.now()
    return render_template(
        "lti/platforms.html",
        keys=keys.states(keys.published(database(), now), now),
        platforms=platforms.every(session),
        deployments=platforms.deployments(session),
        ties=platforms.tie_counts(session),
        version=_version,
        tool=tool(),
    )


@pages.form("/lms/invitations", shown_by=_PAGE)
def invite(post: FormPost) -> FormResult:
    return FormResult(
        secret=tool().registration(registration.invite(post.session, request.form.get("name", ""), clock.now()))
    )


@pages.form("/lms/invitations/withdraw", shown_by=_PAGE)
def withdraw(post: FormPost) -> FormResult:
    registration.withdraw_invitations(post.session)
    return redirect_to(_PAGE, "No invitation works any more.")


@pages.form("/lms", shown_by=_PAGE)
def add(post: FormPost) -> FormResult:
    platform = platforms.add(post.session, _typed(), request.form.get("deployments", "").split())
    return redirect_to(_PAGE, f"{platform.name} is registered.")


@pages.form("/lms/<id:platform_id>", shown_by=_PAGE)
def change(post: FormPost, platform_id: int) -> FormResult:
    post.check(_version(platforms.lock(post.session, platform_id)))
    platforms.change(post.session, platform_id, _typed())
    return redirect_to(_PAGE, "Saved.")


@pages.form("/lms/<id:platform_id>/remove", shown_by=_PAGE)
def remove(post: FormPost, platform_id: int) -> FormResult:
    platforms.remove(post.session, platform_id)
    return redirect_to(_PAGE, "The LMS is removed.")


@pages.form("/lms/<id:platform_id>/deployments", shown_by=_PAGE)
def accept(post: FormPost, platform_id: int) -> FormResult:
    platforms.accept(post.session, platform_id, request.form.get("deployment", ""))
    return redirect_to(_PAGE, "The deployment may launch.")


@pages.form("/lms/<id:platform_id>/deployments/remove", shown_by=_PAGE)
def forget(post: FormPost, platform_id: int) -> FormResult:
    platforms.forget(post.session, platform_id, request.form.get("deployment", ""))
    return redirect_to(_PAGE, "The deployment's launches are refused.")


@pages.form("/lms/keys", shown_by=_PAGE)
def rotate(post: FormPost) -> FormResult:
    key = keys.rotate(post.session, clock.now())
    return redirect_to(_PAGE, f"The next key is published, and signs from {key.signs_from:%Y-%m-%d}.")


def _typed() -> Registration:
    return Registration(**{each.name: request.form.get(each.name, "") for each in fields(Registration)})


def _version(platform: Platform) -> FormVersion:
    return FormVersion(asdict(Registration.of(platform)), ())
