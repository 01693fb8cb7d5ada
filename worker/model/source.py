"""A student's files: their text, from the bytes that were sent, and places in them."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

import chardet

from worker.model.value import Value

MAIN_FILE = "kernel.cu"
"""What the file that is compiled is called, whatever its name was. PyCUDA insists on this one."""
MAX_BYTES = 256 * 1024
TOO_LARGE = f"The file is over the limit of {MAX_BYTES // 1024} KiB. Send only the CUDA source, without data."
_ENCODINGS = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be gb18030 cp932 big5hkscs cp949 euc_jis_2004
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 koi8-r mac-roman"""
"""Those that editors save source in. All but UTF-16 leave ASCII as it is."""
_FALSE_BACKSLASH = re.compile(r"(?<=[^\x00-\x7f])\\(?![\\\"nrt])")
_FALSE_ESCAPE = re.compile(r"(?<=[^\x00-\x7f])\\(?=\")")
_WELL_FORMED = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|/\*.*?(?:\*/|$)|//.*|[^"'\x80-\U0010ffff])*+""")
"""A line whose strings end, and which is ASCII outside them and its comments."""
_DOCUMENTS = {
    b"PK\x03\x04": "a zip archive or a Word document",
    b"%PDF-": "a PDF",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"{\\rtf": "a rich-text document",
    b"\x1f\x8b": "a gzip archive, which is not opened as a zip is",
    b"Rar!": "a RAR archive, which is not opened as a zip is",
    b"7z\xbc\xaf": "a 7-Zip archive, which is not opened as a zip is",
    b"\x7fELF": "a compiled program",
}


class Location(NamedTuple):
    file: str
    """Within the source tree."""
    line: int


def locate(path: str, line: int | None, files: Iterable[str]) -> Location | None:
    """From a path as a compiler gives it. None where that is none of the student's `files`."""
    fitting = (file for file in files if line and f"/{path}".endswith(f"/{file}"))
    # A header of the toolchain's may have the same name as one of theirs.
    own = max((file for file in fitting if "/include/" not in path.removesuffix(file)), key=len, default=None)
    return Location(own, line) if own and line else None


def line_of(location: Location | None) -> int | None:
    return location.line if location else None


def file_of(location: Location | None) -> str | None:
    return location.file if location else None


class SourceTree(Value):
    """A student's files, by their paths. The main one is compiled, and may include the others."""

    files: dict[str, bytes]

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(files={MAIN_FILE: data})

    @property
    def main(self) -> bytes:
        return self.files[MAIN_FILE]

    def texts(self) -> dict[str, str]:
        return {path: decode(data, may_be_empty=len(self.files) > 1) for path, data in sorted(self.files.items())}


class UnreadableSource(Exception):
    """The file is not source code. The message tells the student what to send."""


def decode(data: bytes, *, may_be_empty: bool = False, is_limited: bool = True) -> str:
    """The text, with line ends as `\\n` so that its lines are the ones the student's editor shows."""
    if is_limited and len(data) > MAX_BYTES:
        raise UnreadableSource(TOO_LARGE)
    for magic, kind in _DOCUMENTS.items():
        if data.startswith(magic):
            raise UnreadableSource(f"The file is {kind}. Send the .cu source file itself, as plain text.")
    encoding = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS.split())["encoding"]
    encoding = encoding or "cp1252"  # One control character makes it call a short file binary.
    if "\0" in (text := data.decode(encoding, errors="replace")):
        raise UnreadableSource("The file is binary, not text. Send the .cu source file.")
    if not text.strip() and not may_be_empty:
        raise UnreadableSource("The file is empty. Check that you saved it before sending.")
    if text.lstrip().startswith("{") and '"nbformat"' in text:
        raise UnreadableSource("The file is a Jupyter notebook. Paste the kernel's cell, or send it as a .cu file.")
    lines = re.split(r"\r\n?|\n", text)
    return "\n".join(lines if encoding.lower().startswith("utf") else map(_without_false_backslash, lines))


def _without_false_backslash(line: str) -> str:
    """In the East Asian encodings a character can end in the byte of a backslash, and a short comment cannot show which
    encoding a file is in. So whatever the guess, such a byte never joins lines or spoils a string."""
    line = _FALSE_BACKSLASH.sub("\ufffd", line)
    return line if _WELL_FORMED.fullmatch(line) else _FALSE_ESCAPE.sub("\ufffd", line)
