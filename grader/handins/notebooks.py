"""The source files that a Jupyter notebook's cells write."""

import re
import shlex
from itertools import pairwise
from pathlib import PurePosixPath

from pydantic import BaseModel, ValidationError

from grader.errors import Refused

_CUDA_MAGICS = ("cuda", "cu", "cuda_group_save")
_FILE_MAGICS = ("writefile", "file")
# Colab's forms put comments such as `#@title` above the magic.
_MAGIC = re.compile(r"\A(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(?P<name>\w+)(?P<arguments>.*)\n?")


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
    try:
        cells = _Notebook.model_validate_json(data.removeprefix(b"\xef\xbb\xbf")).cells
    except ValidationError:
        raise Refused(f"{name} is damaged, or is no notebook of format 4. Download it again as .ipynb.") from None
    files: dict[PurePosixPath, str] = {}
    for number, cell in enumerate(cells, 1):
        text = "".join(cell.source).replace("\r\n", "\n")
        if cell.cell_type != "code" or not (magic := _MAGIC.match(text)):
            continue
        words, body = _words(magic["arguments"]), text[magic.end() :].removesuffix("\n") + "\n"
        if magic["name"] in _CUDA_MAGICS:
            files[_path(_option(words, "-n", "--name") or f"cell-{number}.cu", name)] = body
        elif magic["name"] in _FILE_MAGICS and (targets := [word for word in words if not word.startswith("-")]):
            path, appends = _path(targets[0], name), {"-a", "--append"} & set(words)
            files[path] = files.get(path, "") + body if appends else body
    return {path: text.encode(errors="replace") for path, text in files.items()}


def _words(arguments: str) -> list[str]:
    try:
        return shlex.split(arguments[:1000].replace("\\", "/"))
    except ValueError:
        return arguments.split()


def _option(words: list[str], *flags: str) -> str | None:
    parts = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return next((value for flag, value in pairwise(parts) if flag in flags), None)


def _path(written: str, notebook: str) -> PurePosixPath:
    """Colab's notebooks often name `/content/`. Nothing is written there, or anywhere."""
    path = PurePosixPath(written.lstrip("/"))
    if ".." in path.parts or not path.parts:
        raise Refused(f"{notebook} is refused, because a cell writes to {written[:200]!r}, outside its folder.")
    return path
