"""The Flask application for an installation: its views, its templates' helpers, and the headers of every answer."""

import secrets
from pathlib import Path

from flask import Flask, Response, g, request
from jinja2 import StrictUndefined

from grader import user_text
from grader.api.routes import routes as api
from grader.course import Installation
from grader.handins import unpacking
from grader.portal import addresses, context, errors, frames
from grader.portal.context import RowId
from grader.portal.display import text
from grader.portal.forms import archived, refill, versions
from grader.portal.views import (
    accounts,
    admin,
    courses,
    documents,
    exercises,
    grades,
    leaderboards,
    lti,
    oidc,
    playground,
    submissions,
    teams,
    tokens,
)
from grader.portal.views.staff import (
    audit,
    class_teams,
    exercise_list,
    grade_return,
    gradebook,
    inbox,
    marking,
    overview,
    queue,
    regrades,
    roster,
    settings,
    similarity,
    speed,
    students,
)
from grader.rules import times
from worker.model.source import MAX_BYTES

TEMPLATES = Path(__file__).resolve().parents[2] / "templates"

# Far above the limit on a source, so that a form with too much in it can be read and handed back.
MAX_REQUEST_BYTES = 8 * 1024 * 1024
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'{nonce}; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def create_app(installation: Installation) -> Flask:
    app = Flask(__name__, template_folder=TEMPLATES, static_folder=TEMPLATES / "static")
    app.extensions["installation"] = installation
    app.config.update(
        SECRET_KEY=installation.home.session_secret(),
        SESSION_COOKIE_NAME="warpgrade_session",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=installation.url.startswith("https:"),
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES,
        # A student may work on one page for hours.
        WTF_CSRF_TIME_LIMIT=None,
        # The token is enough, and the Referer check fails behind a proxy that rewrites Host.
        WTF_CSRF_SSL_STRICT=False,
    )
    app.session_interface = frames.SessionCookies()
    app.url_map.converters["id"] = RowId
    _equip_templates(app, installation)

    staff = (overview, exercise_list, gradebook, students, inbox, settings, regrades, roster, queue, audit)
    for views in (
        accounts,
        tokens,
        courses,
        admin,
        exercises,
        submissions,
        documents,
        grades,
        leaderboards,
        playground,
        *staff,
        grade_return,
        marking,
        similarity,
        speed,
        teams,
        class_teams,
    ):
        app.register_blueprint(views.pages)
    app.register_blueprint(api)
    app.register_blueprint(errors.handlers)
    lti.install(app)
    oidc.install(app, installation.settings)
    addresses.install(app)
    context.csrf.init_app(app)
    context.csrf.exempt(api)
    app.add_url_rule("/healthz", "healthz", lambda: {"status": "ok"})
    app.add_url_rule("/metrics", "metrics", queue.metrics)
    app.after_request(_add_headers)
    return app


def _equip_templates(app: Flask, installation: Installation) -> None:
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(
        text.FILTERS,
        moment=lambda time: text.moment(time, context.zone(), seconds=True),
        for_a_form=lambda time: times.for_a_form(time, context.zone()),
        deadline=lambda time: text.moment(time, context.zone(), seconds=False),
    )
    app.jinja_env.globals.update(
        refill.GLOBALS,
        versions=versions,
        is_closed=archived.is_closed,
        max_source_bytes=MAX_BYTES,
        max_handin_bytes=unpacking.MAX_BYTES,
        max_message=user_text.MAX_CHARACTERS,
        memberships=context.memberships,
        course_url=context.course_url,
        portal_url=installation.url,
        has_editor=(TEMPLATES / "static" / "editor.js").exists(),
        style_nonce=_style_nonce,
    )


def _style_nonce() -> str:
    """For the one style element that the editor makes."""
    return str(g.setdefault("style_nonce", secrets.token_urlsafe(16)))


def _add_headers(response: Response) -> Response:
    nonce = f" 'nonce-{g.style_nonce}'" if "style_nonce" in g else ""
    inner = "; frame-src 'self'" if g.get("has_frames") else ""
    response.headers["Content-Security-Policy"] = frames.allow(g.get("policy") or _POLICY.format(nonce=nonce) + inner)
    frames.remember(response)
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    if request.endpoint != "static":
        # Lab computers are shared: Back must not show a student's work after they sign out.
        response.cache_control.no_store = True
    return response
