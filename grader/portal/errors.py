"""Every failure as a page, or for a program as JSON with a `message`."""

import logging
from http import HTTPStatus

from flask import Blueprint, Response, jsonify, make_response, render_template
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import OperationalError
from werkzeug.exceptions import HTTPException

from grader.errors import Refused
from grader.handins import unpacking
from grader.portal.context import wants_json
from grader.portal.forms import refill
from worker.model.source import MAX_BYTES

log = logging.getLogger(__name__)
handlers = Blueprint("errors", __name__)

_MESSAGES = {
    404: "There is nothing at this address.",
    405: "This address does not take that kind of request.",
    413: f"That is too much to send at once. A source file may have {MAX_BYTES >> 10} KiB, and a hand-in "
    f"{unpacking.MAX_BYTES >> 20} MiB in under 1,000 files. Zip the source files, without data and build products.",
    500: "Something went wrong on our side. Try again, and tell the course staff if it goes on.",
}
_TITLES = {403: "Not open to you", 404: "Not found", 413: "Too large", 500: "Our mistake", 503: "Back soon"}


@handlers.app_errorhandler(Refused)
def _refused(error: Refused) -> Response:
    return _answer(error.status, str(error), error.headers)


@handlers.app_errorhandler(CSRFError)
def expired(_: CSRFError) -> Response:
    return _answer(400, "The form had expired, or the browser blocks cookies. Reload its page and try again.", {})


@handlers.app_errorhandler(OperationalError)
def _database_away(error: OperationalError) -> Response:
    log.error("The database is unreachable: %s", error.orig)
    return _answer(503, "The course's database is not answering. Try again in a minute.", {"Retry-After": "60"})


@handlers.app_errorhandler(HTTPException)
def _http(error: HTTPException) -> Response:
    status = error.code or 500
    headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    return _answer(status, _MESSAGES.get(status) or error.description or HTTPStatus(status).phrase, headers)


def _answer(status: int, message: str, headers: dict[str, str]) -> Response:
    if wants_json():
        return make_response(jsonify(message=message), status, headers)
    title = _TITLES.get(status, "That did not work")
    return make_response(render_template("error.html", title=title, message=message, texts=_pasted()), status, headers)


def _pasted() -> dict[str, str]:
    """Code or messages sent with the failed request, which the page hands back."""
    try:
        return refill.typed_texts()
    except HTTPException:
        return {}
