"""The Flask application."""

from pathlib import Path

from flask import Flask, Response, request
from jinja2 import StrictUndefined
from werkzeug.routing import BaseConverter

from grader.accounts import views as accounts
from grader.course import Course
from grader.exercises import views as exercises
from grader.portal import errors, text
from grader.portal.context import csrf
from grader.submissions import api
from grader.submissions import views as submissions
from worker.source import MAX_BYTES

TEMPLATES = Path(__file__).resolve().parents[2] / "templates"

# Far above the limit on a source, so that a form with too much in it can be read and handed back.
MAX_REQUEST_BYTES = 8 * 1024 * 1024

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _RowId(BaseConverter):
    """Only numbers that fit an integer column, so that an odd id is simply not found."""

    regex = "[1-9][0-9]{0,8}"

    def to_python(self, value: str) -> int:
        return int(value)


def create_app(course: Course) -> Flask:
    app = Flask(__name__, template_folder=TEMPLATES, static_folder=TEMPLATES / "static")
    app.extensions["course"] = course
    app.config.update(
        SECRET_KEY=course.home.session_secret(),
        SESSION_COOKIE_NAME="warpgrade_session",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=course.url.startswith("https:"),
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES,
        # A student may work on one page for hours.
        WTF_CSRF_TIME_LIMIT=None,
        # The token is enough, and the Referer check fails behind a proxy that rewrites Host.
        WTF_CSRF_SSL_STRICT=False,
    )
    app.url_map.converters["id"] = _RowId
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(text.FILTERS)
    app.jinja_env.globals["max_source_bytes"] = MAX_BYTES

    accounts.logins.init_app(app, add_context_processor=False)
    for blueprint in (accounts.pages, exercises.pages, submissions.pages, api.routes, errors.handlers):
        app.register_blueprint(blueprint)
    csrf.init_app(app)
    app.add_url_rule("/healthz", "healthz", lambda: {"status": "ok"})
    app.after_request(_add_headers)
    return app


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        # Lab computers are shared: Back must not show a student's work after they sign out.
        response.cache_control.no_store = True
    return response
