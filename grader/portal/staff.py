"""Helpers for the staff's views: who is acting, reading fields, paging and downloads."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import Response, request, send_file

from grader import clock
from grader.audit import Actor
from grader.errors import Forbidden, Refused
from grader.portal.context import account, id_argument, principal

PAGE_SIZE = 50
_Row = TypeVar("_Row")


def require_instructor() -> None:
    if not account().is_instructor:
        raise Forbidden("Only an instructor can do this.")


def actor() -> Actor:
    return Actor(principal().login, clock.now())


def number_field(name: str) -> float:
    text = request.form.get(name, "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise Refused(f"{text[:20]!r} is not a number of points.") from None


def words_field(name: str) -> list[str]:
    """A list as it is pasted: from a column, or with commas."""
    return " ".join(request.form.getlist(name)).replace(",", " ").replace(";", " ").split()


@dataclass(frozen=True)
class Page(Generic[_Row]):
    rows: Sequence[_Row]
    number: int
    last: int
    total: int

    def address(self, number: int) -> str:
        return f"{request.path}?{urlencode(request.args.to_dict() | {'page': number})}"


def page_of(rows: Sequence[_Row]) -> Page[_Row]:
    last = max(1, math.ceil(len(rows) / PAGE_SIZE))
    number = min(id_argument("page") or 1, last)
    return Page(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, last, len(rows))


def attachment(data: bytes, name: str) -> Response:
    response = send_file(BytesIO(data), as_attachment=True, download_name=name)
    # A download leaves its page open, and only a cookie can tell the page's script to end the busy sign.
    response.set_cookie("warpgrade_download", secrets.token_hex(4), max_age=10, samesite="Strict")
    return response
