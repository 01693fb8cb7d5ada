"""The source files that a Jupyter notebook's cells write."""

import re
import shlex
from itertools import pairwise
from pathlib import PurePosixPath

from pydantic import BaseModel, ValidationError

from grader.errors import Refused, TooLarge

MAX_CELLS = 10_000
_MAX_VALUES = 1_000_000
"""Each takes far more memory when parsed than in the file. A line of a cell or of its output is one."""
_CUDA_MAGICS = ("cuda", "cu", "cuda_group_save")
_FILE_MAGICS = ("writefile", "file")
# Colab's forms put comments such as `#@title` above the magic.
_MAGIC = re.compile(r"\A(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*%%(?P<name>\w+)(?P<arguments>.*)\n?")


class _Cell(BaseModel):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(BaseModel):
    nbformat: int
    cells: list[_Cell]


def is_notebook(start: bytes) -> bool:
    """By its first bytes, since an LMS or a browser may have changed its name."""
    return bool(re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|nbformat|metadata)"', start))


def written_files(data: bytes, name: str) -> dict[PurePosixPath, bytes]:
    """As running the cells in order would leave them. A `%%cuda` cell with no name is called after its number."""
    if data.count(b",") > _MAX_VALUES or data.count(b'"cell_type"') > MAX_CELLS:
        raise TooLarge(f"{name} has over {MAX_CELLS:,} cells, or too much output. Clear its outputs, and save it.")
    try:
        cells = _Notebook.model_validate_json(data.removeprefix(b"\xef\xbb\xbf")).cells
    except ValidationError:
        raise Refused(f"{name} is damaged, or is no notebook of format 4. Download it again as .ipynb.") from None
    files: dict[PurePosixPath, list[str]] = {}
    for number, cell in enumerate(cells, 1):
        text = "".join(cell.source).replace("\r\n", "\n")
        if cell.cell_type != "code" or not (magic := _MAGIC.match(text)):
            continue
        words, body = _words(magic["arguments"]), text[magic.end() :].removesuffix("\n") + "\n"
        if magic["name"] in _CUDA_MAGICS:
            files[_path(_option(words, "-n", "--name") or f"cell-{number}.cu", name)] = [body]
        elif magic["name"] in _FILE_MAGICS and (targets := [word for word in words if not word.startswith("-")]):
            path, appends = _path(targets[0], name), {"-a", "--append"} & set(words)
            files[path] = files.get(path, []) if appends else []
            files[path].append(body)
    return {path: "".join(parts).encode(errors="replace") for path, parts in files.items()}


def _words(arguments: str) -> list[str]:
    try:
        return shlex.split(arguments[:1000].replace("\\", "/"))
    except ValueError:
        return arguments[:1000].split()


def _option(words: list[str], *flags: str) -> str | None:
    parts = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return next((value for flag, value in pairwise(parts) if flag in flags), None)


def _path(written: str, notebook: str) -> PurePosixPath:
    """Colab's notebooks often name `/content/`. Nothing is written there, or anywhere."""
    path = PurePosixPath(written.lstrip("/"))
    if ".." in path.parts or not path.parts:
        raise Refused(f"{notebook} is refused, because a cell writes to {written[:200]!r}, outside its folder.")
    return path
