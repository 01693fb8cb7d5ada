"""The gradebook's page and its exports."""

import math
from collections.abc import Collection
from functools import cache
from urllib.parse import urlencode

from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import Session

from grader import clock
from grader.accounts import students
from grader.dashboard import gradebook, statistics
from grader.dashboard.gradebook import NAME, SECTION, STATES, TOTAL, Filter
from grader.dashboard.refresh import refresh
from grader.errors import Refused
from grader.grades import exports
from grader.portal.context import database
from grader.portal.pages import StaffPages
from grader.portal.staff import attachment, page_of

pages = StaffPages("gradebook", __name__)


@pages.page("/gradebook")
def index(session: Session) -> ResponseReturnValue:
    """A filter or an order that cannot be read is named, and the page is shown without it."""
    query, now, problem = request.args, clock.now(), None
    if any(map(query.get, ("sort", "state", "at_least", "at_most"))):
        refresh(database())
    columns = gradebook.columns(session)
    try:
        chosen, order = _read([each.key for each in columns])
    except Refused as error:
        chosen, order, problem = Filter(), "", str(error)
    ids = students.search(session, query.get("q", ""), query.get("section", ""), dropped="dropped" in query)
    cells = cache(lambda key: statistics.column(session, key, now))
    if chosen.is_set:
        ids = [each for each in ids if chosen.matches(cells(chosen.column)[each])]
    if order in (NAME, SECTION):
        ids = gradebook.sort_by_student(session, ids, order, descending="descending" in query)
    elif order:
        ids = gradebook.sort_by_points(ids, cells(order), descending="descending" in query)
    page = page_of(ids)
    rows = sorted(gradebook.rows(session, page.rows, columns, now), key=lambda row: page.rows.index(row.student.id))
    sections = students.sections(session)
    shown = {"page": page, "rows": rows, "columns": columns, "sections": sections, "states": STATES, "order": order}
    html = render_template("staff/gradebook.html", **shown, sorted_by=_sorted_by, problem=problem)
    return html, Refused.status if problem else 200


@pages.page("/grades/<form>.csv")
def export(session: Session, form: str) -> ResponseReturnValue:
    made = exports.gradebook(session, form, clock.now(), with_provisional="provisional" in request.args)
    if (made.left_out or made.withheld) and "anyway" not in request.args:
        return render_template("staff/left_out.html", form=form, left_out=made.left_out, withheld=made.withheld)
    return attachment(made.data, "grades.csv" if form == "csv" else f"grades-for-{form}.csv")


def _read(keys: list[str]) -> tuple[Filter, str]:
    chosen = Filter(
        _one_of("column", keys) or TOTAL, _points("at_least"), _points("at_most"), _one_of("state", STATES.keys())
    )
    return chosen, _one_of("sort", [NAME, SECTION, *keys])


def _one_of(name: str, known: Collection[str]) -> str:
    value = request.args.get(name, "")
    if value and value not in known:
        raise Refused(f"The gradebook has no {value[:64]!r} to sort or filter by.")
    return value


def _points(name: str) -> float | None:
    text = request.args.get(name, "").strip()
    points = request.args.get(name, type=lambda text: float(text.replace(",", ".")))
    if text and (points is None or not math.isfinite(points)):
        raise Refused(f"{text[:20]!r} is not a number of points.")
    return points


def _sorted_by(key: str) -> str:
    """The address of this search, sorted by a column; or in reverse, if it is sorted by that column already."""
    query = {name: value for name, value in request.args.items() if name not in ("page", "descending")}
    reverses = query.get("sort") == key and "descending" not in request.args
    return f"{request.path}?{urlencode(query | {'sort': key} | ({'descending': 'on'} if reverses else {}))}"
