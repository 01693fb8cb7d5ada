"""The course in an address. Without one, it is the installation's first.

Each route of a course is there twice, with and without the prefix. A link keeps the prefix of the page that it is on,
so two tabs can be in two courses, and with one course no address names it.
"""

from typing import Any

from flask import Flask, g, redirect, request, url_for
from werkzeug import Response, exceptions

from grader.api import openapi
from grader.course import course_prefix
from grader.errors import Forbidden, NotFound
from grader.portal import browser, context
from grader.portal.pages import Pages

_PREFIX = course_prefix("<course>")


def install(app: Flask) -> None:
    """Call it once every blueprint is registered."""
    for rule in list(app.url_map.iter_rules()):
        blueprint = app.blueprints.get(rule.endpoint.rpartition(".")[0])
        if isinstance(blueprint, Pages) and blueprint.is_in_course:
            app.add_url_rule(_PREFIX + rule.rule, rule.endpoint, methods=_methods(rule.methods))
        elif rule.rule.startswith(openapi.PREFIX):
            path = openapi.PREFIX + _PREFIX + rule.rule.removeprefix(openapi.PREFIX)
            app.add_url_rule(path, rule.endpoint, methods=_methods(rule.methods))

    @app.url_value_preprocessor
    def take_course(_: str | None, values: dict[str, Any] | None) -> None:
        g.course_slug = values.pop("course", None) if values else None

    @app.url_defaults
    def keep_course(endpoint: str, values: dict[str, Any]) -> None:
        if g.get("course_slug") and app.url_map.is_endpoint_expecting(endpoint, "course"):
            values.setdefault("course", g.course_slug)

    @app.before_request
    def enter_course() -> Response | None:
        """The API does this for itself, by its token."""
        if request.blueprint == "api" or request.endpoint in ("static", "healthz", "metrics"):
            return None
        browser.identify()
        if request.endpoint and app.url_map.is_endpoint_expecting(request.endpoint, "course"):
            return _enter()
        return None


def _methods(methods: set[str] | None) -> set[str]:
    """Flask answers OPTIONS itself, unless the rule names it."""
    return (methods or set()) - {"OPTIONS"}


def _enter() -> Response | None:
    """To someone who is not in it, a course is like one that does not exist."""
    try:
        course = context.installation().course(g.course_slug)
    except NotFound:
        return context.require_sign_in() or _turn_away()
    own = next((each for each in context.memberships() if each.course_id == course.id), None)
    is_front_door = g.course_slug is None and request.endpoint == "exercises.index"
    if "principal" in g and own is None:
        return _turn_away(is_theirs=course.id in g.closed_course_ids)
    if is_front_door and own and own.is_archived and (len(context.memberships()) > 1 or g.closed_course_ids):
        return redirect(url_for("courses.index"))
    g.course = course
    if own:
        g.account = own.account
    return None


def _turn_away(*, is_theirs: bool = False) -> Response:
    """The front page and the account's page are everyone's, so they lead on to a course of one's own."""
    slug, own = g.pop("course_slug"), context.memberships()
    if slug is None and request.endpoint == "tokens.index" and own:
        return redirect(url_for("tokens.index", course=own[0].slug))
    if slug is None and request.endpoint == "exercises.index":
        is_only = len(own) == 1 and not g.get("closed_course_ids")
        return redirect(url_for("exercises.index", course=own[0].slug) if is_only else url_for("courses.index"))
    raise Forbidden(context.OTHER_SIGN_IN) if is_theirs else exceptions.NotFound
