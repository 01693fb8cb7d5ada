"""The portal inside an LMS's frame.

A page may be framed only in a browser that has made a launch, and only by the LMS that sent it. Where that LMS is
another site, the browser withholds our usual cookies. There they are `Partitioned`: kept apart for that site, and
allowed even when third-party cookies are blocked.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from flask import Flask, current_app, g, request
from flask.sessions import SecureCookieSessionInterface
from itsdangerous import BadData, URLSafeSerializer
from werkzeug import Response

from grader.lti import http

PARTITIONED: dict[str, Any] = {"secure": True, "samesite": "None", "partitioned": True}
_COOKIE = "warpgrade_frame"
_MAX_ORIGINS = 8
_ORIGIN = re.compile(r"https?://[a-z0-9.-]{1,253}(:\d{1,5})?")


@dataclass(frozen=True)
class _Frame:
    origins: tuple[str, ...] = ()
    is_cross_site: bool = False


class SessionCookies(SecureCookieSessionInterface):
    """The session of a frame on another site has a cookie of its own."""

    def get_cookie_name(self, app: Flask) -> str:
        return super().get_cookie_name(app) + "_framed" * _frame().is_cross_site

    def get_cookie_samesite(self, app: Flask) -> str | None:
        return "None" if _frame().is_cross_site else super().get_cookie_samesite(app)

    def get_cookie_secure(self, app: Flask) -> bool:
        return _frame().is_cross_site or super().get_cookie_secure(app)

    def get_cookie_partitioned(self, app: Flask) -> bool:
        return _frame().is_cross_site


def is_framed() -> bool:
    return request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame")


def origins_of(urls: Iterable[str]) -> list[str]:
    """Those that a policy can name."""
    starts = (re.match(r"https?://[\w.:-]+(?![^/?#])", url, re.ASCII) for url in urls)
    return [origin for start in starts if start and _ORIGIN.fullmatch(origin := http.origin(start[0]))]


def enter(origins: Iterable[str], *, is_cross_site: bool) -> None:
    """From this answer on, these origins may frame the portal in this browser. So may those of its other tabs."""
    g.frame = _Frame(tuple(dict.fromkeys([*origins, *_frame().origins]))[:_MAX_ORIGINS], is_cross_site)
    g.has_entered_frame = True


def cookie_options() -> dict[str, Any]:
    """For a cookie that must reach the page which this answer is for."""
    usual = {"secure": current_app.config["SESSION_COOKIE_SECURE"], "samesite": "Lax"}
    return PARTITIONED if _frame().is_cross_site else usual


def remember(response: Response) -> None:
    if g.get("has_entered_frame"):
        value = _signer().dumps([_frame().origins, _frame().is_cross_site])
        response.set_cookie(_COOKIE, value, httponly=True, **cookie_options())


def allow(policy: str) -> str:
    """The content security policy, with the LMS among the page's possible ancestors."""
    if origins := " ".join(_frame().origins):
        return re.sub("frame-ancestors( 'none')?", f"frame-ancestors {origins}", policy)
    return policy


def _frame() -> _Frame:
    if "frame" not in g:
        try:
            origins, is_cross_site = _signer().loads(request.cookies.get(_COOKIE, ""))
            g.frame = _Frame(tuple(origins), is_cross_site)
        except BadData:
            g.frame = _Frame()
    found: _Frame = g.frame
    return found


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="frame")
