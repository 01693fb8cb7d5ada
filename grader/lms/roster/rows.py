"""One row of a roster as a student, or the reason why it is none."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from grader import logins
from grader.lms.formats import NotAStudent, key
from grader.lms.person import Person
from grader.lms.roster.header import Header
from grader.lms.roster.limits import MAX_LENGTH
from grader.lms.spreadsheet import unguarded

LABELS = {
    "login": "login",
    "name": "name",
    "email": "email",
    "section": "section",
    "student_id": "student ID",
    "canvas_id": "Canvas ID",
}
IDENTIFIERS = ("login", "email", "student_id", "canvas_id")
_NAMES = ("name", "first_name", "last_name")
_STAFF_ROLES = ("instructor", "ta", "reader", "teacher", "teachingassistant", "grader", "observer", "designer")
_TOTALS = ("Total", "TOTAL", "Totals", "Sum", "Average")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_EMAIL = re.compile(r"[^\s@,;<>]+@[^\s@,;<>]+")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_GROUPED = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.0+)?")
_WITH_POINT = re.compile(r"(\d+)[.,]00?")
_KEPT_AS_TEXT = re.compile(r'="(\d+)"')
_FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!")


class BadRow(Exception):
    """Staff must correct the row. The message says how."""


def read_row(header: Header, cells: Sequence[str]) -> Person | None:
    """None for a row that belongs to the file's layout and names nobody."""
    values = {field: cell_text(cells[index]) if index < len(cells) else "" for field, index in header.positions.items()}
    if len(values) > 1 and all(values[field] == header.cells[index] for field, index in header.positions.items()):
        return None  # the header again, where two lists were pasted together
    if "first_name" in values or "last_name" in values:
        first, last = values.get("first_name", ""), values.get("last_name", "")
        whole, listed = f"{first} {last}".strip(), f"{last}, {first}".strip(", ")
    else:
        whole = listed = values.get("name", "")
    if (name := header.lms.roster.read_name(whole, values)) is None:
        return None
    if not values.keys().isdisjoint(_NAMES):
        values = {field: value for field, value in values.items() if field not in _NAMES} | {"name": name}
    if any(cells[len(header.cells) :]):
        raise BadRow("The row has more cells than the header. Put quotation marks round text that holds the separator.")
    _check_role(values.pop("role", ""), name or values.get("login") or values.get("email", ""))
    if values.get("login") in _TOTALS and not name and "@" not in values.get("email", ""):
        raise BadRow("The row is a total, not a student. Remove it.")
    values |= {field: _identifier(field, values[field]) for field in IDENTIFIERS if field in values}
    for field, value in values.items():
        _check(field, value)
    values |= header.lms.roster.spellings(listed, values.get("login", ""))
    return Person(**{**values, "login": _login(values, header.lms.roster.identifiers)})


def quoted(value: str) -> str:
    """Short and free of control characters, for a message."""
    return repr(value if len(value) <= 60 else value[:60] + "...")


def cell_text(cell: str) -> str:
    return match[1] if (match := _KEPT_AS_TEXT.fullmatch(cell)) else unguarded(cell)


def _identifier(field: str, value: str) -> str:
    value = unicodedata.normalize("NFKC", value)  # full-width letters and digits
    if field.endswith("_id") and (number := _WITH_POINT.fullmatch(value)):
        return number[1]
    return value.lower() if field == "email" else value


def _check_role(role: str, who: str) -> None:
    if key(role) in _STAFF_ROLES:
        raise NotAStudent(f"{quoted(who)} has the role {quoted(role)}, not Student.")
    # Skipping an unknown role could drop a student whose role is mistyped or translated.
    if key(role) not in ("", "student"):
        raise BadRow(f"The role {quoted(role)} is unknown. Use Student, TA, Instructor or Reader.")


def _check(field: str, value: str) -> None:
    if _CONTROL.search(value):
        fault = "holds a line break or another control character. Type it again."
    elif "\ufffd" in value or (field == "name" and "?" in value):
        fault = "lost a letter when the file was saved in another encoding. Type it again, and save as CSV UTF-8."
    elif len(value) > MAX_LENGTH and field != "login":
        fault = f"is over the limit of {MAX_LENGTH} characters."
    elif value in _FORMULA_ERRORS:
        fault = "is a spreadsheet's error, not a value."
    elif field == "email" and value and not _EMAIL.fullmatch(value):
        fault = "is not an email address."
    elif field in ("login", "student_id", "canvas_id") and _ROUNDED.fullmatch(value):
        fault = "was rounded by a spreadsheet. Download the file again, and keep that column as text."
    elif field.endswith("_id") and _GROUPED.fullmatch(value):
        fault = "was formatted as an amount, which loses leading zeros. Keep that column as text."
    else:
        return
    raise BadRow(f"The {LABELS[field]} {quoted(value)} {fault}")


def _login(values: Mapping[str, str], identifiers: Sequence[str]) -> str | None:
    login, email = values.get("login"), values.get("email")
    if login:
        if (name := logins.canonical(login)) is None:
            raise BadRow(f"{quoted(login)} cannot be a login. {logins.RULE}")
        return name
    if not any(map(values.get, identifiers)):
        raise BadRow("The row has neither a login nor an email.")
    if email and logins.canonical(email) is None:
        raise BadRow(f"The row has no login, and the email {quoted(email)} cannot be one. Give it a login.")
    return None
