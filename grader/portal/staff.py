"""Helpers for the staff's views: who is acting, reading fields, paging and downloads."""

import math
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import Response, g, request, send_file

from grader import clock
from grader.audit import Actor
from grader.errors import Forbidden, Refused
from grader.portal import frames
from grader.portal.context import account, id_argument, principal

PAGE_SIZE = 50
_Row = TypeVar("_Row")


def require_instructor() -> None:
    if not account().is_instructor:
        raise Forbidden("Only an instructor can do this.")


def actor() -> Actor:
    return Actor(principal().login, clock.now(), principal().only_courses)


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
    argument: str
    """The one that holds its number in the address."""

    def address(self, number: int) -> str:
        path = g.get("page_address", request.path).partition("?")[0]  # A refused form shows it at another address.
        return f"{path}?{urlencode(request.args.to_dict() | {self.argument: number})}"


def page_of(rows: Sequence[_Row]) -> Page[_Row]:
    return fetched_page(len(rows), lambda start, limit: rows[start : start + limit])


def fetched_page(total: int, fetch: Callable[[int, int], Sequence[_Row]], argument: str = "page") -> Page[_Row]:
    """`fetch` is given how many rows to skip, and how many to return."""
    last = max(1, math.ceil(total / PAGE_SIZE))
    number = min(id_argument(argument) or 1, last)
    return Page(fetch((number - 1) * PAGE_SIZE, PAGE_SIZE) if total else [], number, last, total, argument)


def attachment(data: bytes, name: str) -> Response:
    response = send_file(BytesIO(data), as_attachment=True, download_name=name)
    # A download leaves its page open, and only a cookie can tell the page's script to end the busy sign.
    response.set_cookie("warpgrade_download", secrets.token_hex(4), max_age=10, **frames.cookie_options())
    return response
