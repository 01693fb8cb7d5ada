"""The rows of a CSV file, whichever separator and encoding it was saved with."""

import csv
import io
import re
from collections.abc import Iterator

import charset_normalizer

from grader.errors import Refused, TooLarge
from grader.lms.limits import MAX_LINES, TOO_MANY_ROWS

_SEPARATORS = ",;\t:|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\r\n])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
# A few names are too little to tell one legacy code page from another, so only the commonest is on offer.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_MAX_NOISE = 0.2  # the library's default; nearly any bytes are valid cp1252


def readings(data: bytes) -> list[tuple[str, str]]:
    """The text with each separator that it may have. The header decides between them."""
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # The library ranks by likeness to prose, which puts a garbled "Wang王" above the right one.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos > _MAX_NOISE):
        raise Refused("The file is not text, or its encoding is unknown. Save it as CSV UTF-8 or as .xlsx.")
    text = str(match)
    if declared := _SEPARATOR_LINE.match(text):
        return [(text[declared.end() :], declared[1])]
    return [(text, separator) for separator in _SEPARATORS]


def rows(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Numbered as a spreadsheet shows them. Unless strict, a stray quotation mark swallows the rows after it."""
    number = 0
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for number, cells in enumerate(reader, 1):
            if number > MAX_LINES:
                raise TooLarge(TOO_MANY_ROWS)
            yield number, cells
    except csv.Error as error:
        if strict:
            raise Refused(
                f"Row {number + 1} cannot be read ({error}). Look there for a stray or unclosed quotation mark."
            ) from None
