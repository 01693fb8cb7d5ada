"""The cookies that tie a login to the browser that began it. Each login has its own, so tabs do not meet.

The secret is set twice. The partitioned cookie comes back with the LMS's POST, and into a frame. The other comes back
only where our usual cookies do, which shows what kind of session will work.
"""

from typing import Any

from flask import current_app, request
from werkzeug import Response

from grader.accounts.tokens import digest
from grader.errors import Forbidden
from grader.lti.launches import AGAIN, LOGIN_LIFE, TICKET_LIFE
from grader.portal.frames import PARTITIONED

_ANYWHERE, _SAME_SITE, _PROBE = "warpgrade_lti_p", "warpgrade_lti_s", "warpgrade_cookies"
_PATH = "/lti"
_MAX_LOGINS = 12
"""Unfinished ones. Their cookies must fit in one header."""


def bind(response: Response, nonce: str, secret: str) -> None:
    earlier = [name.removeprefix(_ANYWHERE) for name in request.cookies if name.startswith(_ANYWHERE)]
    for oldest in earlier[: -(_MAX_LOGINS - 1)]:
        release(response, oldest)
    options: dict[str, Any] = {"max_age": LOGIN_LIFE + TICKET_LIFE, "path": _PATH, "httponly": True}
    secure = current_app.config["SESSION_COOKIE_SECURE"]
    response.set_cookie(_name(_ANYWHERE, nonce), secret, **PARTITIONED | options)
    response.set_cookie(_name(_SAME_SITE, nonce), secret, secure=secure, samesite="Lax", **options)


def release(response: Response, nonce: str) -> None:
    response.delete_cookie(_name(_ANYWHERE, nonce), path=_PATH, **PARTITIONED)
    response.delete_cookie(_name(_SAME_SITE, nonce), path=_PATH, samesite="Lax")


def require(nonce: str) -> None:
    if not (_holds(_ANYWHERE, nonce) or is_same_site(nonce)):
        raise Forbidden(f"This launch is over, began in another browser, or this one keeps no cookies. {AGAIN}")


def is_same_site(nonce: str) -> bool:
    return _holds(_SAME_SITE, nonce)


def probe(response: Response) -> None:
    response.set_cookie(_PROBE, "1", path=_PATH, httponly=True, **PARTITIONED)


def keeps_cookies() -> bool:
    return _PROBE in request.cookies


def _holds(kind: str, nonce: str) -> bool:
    return digest(request.cookies.get(_name(kind, nonce), "")) == nonce


def _name(kind: str, nonce: str) -> str:
    return kind + nonce[:10]
