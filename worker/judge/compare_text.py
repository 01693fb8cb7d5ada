"""Compares two texts as words and numbers, however they are spaced."""

import re
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

_DIGITS = r"(?:\d+(?:\.\d+|\.(?=e[+-]?\d))?|(?<![\w.])\.\d+)(?:e[+-]?\d+)?"
_NUMBER = rf"(?:(?<![\w.])[+-])?(?:{_DIGITS}|(?:nan|inf(?:inity)?)\b)"
_TOKEN = re.compile(rf"(?P<number>{_NUMBER})|[^\W\d]\w*|\S", re.I)
_AROUND = 60


class Difference(NamedTuple):
    """The first. A word is empty where its text has ended."""

    line: int
    """Of what was received."""
    received: str
    expected: str
    received_line: str
    expected_line: str


def first_difference(received: str, expected: str, tolerance: float) -> Difference | None:
    if received.split() == expected.split():
        return None
    for got, wanted in zip_longest(_TOKEN.finditer(received), _TOKEN.finditer(expected)):
        if not (got and wanted and _agree(got, wanted, tolerance)):
            line = received.count("\n", 0, got.start() if got else len(received.rstrip())) + 1
            return Difference(line, _word(got), _word(wanted), _line(got), _line(wanted))
    return None


def _agree(got: re.Match[str], wanted: re.Match[str], tolerance: float) -> bool:
    if got[0] == wanted[0] or not (got["number"] and wanted["number"]):
        return got[0] == wanted[0]
    try:  # Exactly, since a float would lose the end of a long integer, and blur the edge of the tolerance.
        first, second = Decimal(got[0]), Decimal(wanted[0])
        if first.is_nan() or second.is_nan():
            return first.is_nan() and second.is_nan()
        return first == second or abs(first - second) <= Decimal(repr(tolerance))
    except ArithmeticError:
        return False


def _word(token: re.Match[str] | None) -> str:
    return _printable(token[0][:_AROUND]) if token else ""


def _line(token: re.Match[str] | None) -> str:
    if not token:
        return ""
    text, start = token.string, token.start()
    before, after = text[max(0, start - _AROUND) : start].split("\n")[-1], text[start : start + _AROUND].split("\n")[0]
    return _printable(" ".join(f"{before}{after}".split()))


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() and each != "`" else "\ufffd" for each in text)
