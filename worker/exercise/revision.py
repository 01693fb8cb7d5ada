"""An exercise's files at one moment, named by their hash."""

import hashlib
import json
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from worker.exercise.problems import explain
from worker.exercise.settings import ExerciseSettings
from worker.model.errors import WarpgradeError
from worker.model.nvcc_flags import SOURCES
from worker.model.source import SourceTree, UnreadableSource, decode
from worker.model.value import Value

BUILT_IN = Path(__file__).resolve().parents[2] / "exercises"
SETTINGS_FILE = "exercise.toml"
MAX_BYTES = 32 * 1024 * 1024
"""Of a whole folder. It travels with every job."""
MAX_FILES = 1000
_REQUIRED = (SETTINGS_FILE, "statement.md", "starter.cu", "harness.py", "solution.cu")
_CODE = re.compile(r".*\.(?:cu|cpp|cc|cxx|c|h|hpp|hxx|cuh|inl|inc|cu_inl)")
_INCLUDED = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n]+)')
_LITTER = re.compile(r"(?:.*/)?(?:\.|__pycache__/|__MACOSX/|Thumbs\.db|desktop\.ini).*|.*~")
"""What editors, version control and file managers leave behind."""
_HEADER = re.compile(r"\w[\w.-]*\.(?:h|hpp|cuh)")
_SLUG = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
_Content = TypeVar("_Content")


class Revision(Value):
    slug: str
    files: dict[str, str]
    """Text, by its path in the folder."""
    binary: dict[str, bytes] = {}
    """What is kept byte for byte: all of `data/`, and whatever else is not text."""

    @cached_property
    def hash(self) -> str:
        digests = {name: hashlib.sha256(data).hexdigest() for name, data in self.binary.items()}
        named = [self.slug, self.files, *[digests] * bool(digests)]
        return hashlib.sha256(json.dumps(named, sort_keys=True).encode()).hexdigest()

    @cached_property
    def settings(self) -> ExerciseSettings:
        return _settings_in(self.files[SETTINGS_FILE])

    @property
    def statement(self) -> str:
        return self.files["statement.md"]

    @property
    def harness(self) -> str:
        return self.files["harness.py"]

    @property
    def starter_files(self) -> dict[str, str]:
        """By the names that a student gives them, in the order of `submit`."""
        return self.handed_in("starter")

    @property
    def solution_files(self) -> dict[str, str]:
        return self.handed_in("solution")

    @property
    def starter(self) -> str:
        """The first of its files."""
        return next(iter(self.starter_files.values()))

    @property
    def solution(self) -> str:
        """The first of its files."""
        return next(iter(self.solution_files.values()))

    @property
    def provided(self) -> dict[str, str]:
        """The text files that students can read and their code is built with, by name."""
        headers = {name: text for name, text in self.files.items() if _HEADER.fullmatch(name)}
        return headers | _under("provided", self.files)

    @property
    def provided_binary(self) -> dict[str, bytes]:
        return _under("provided", self.binary)

    @property
    def provided_bytes(self) -> dict[str, bytes]:
        """Every provided file, text or not."""
        return _encoded(self.provided) | self.provided_binary

    @property
    def handout(self) -> dict[str, bytes]:
        """What students download: the starter as it lies in its folder, and what is provided."""
        starter = _under("starter", _encoded(self.files) | self.binary)
        if (lone := self.files.get("starter.cu")) is not None:
            starter = {self.settings.first_file if self.settings.names_its_files else f"{self.slug}.cu": lone.encode()}
        return starter | self.provided_bytes

    @property
    def private(self) -> dict[str, str]:
        return _under("private", self.files)

    @property
    def data(self) -> dict[str, bytes]:
        return _under("data", self.binary)

    def handed_in(self, name: str) -> dict[str, str]:
        """The code of `starter`, `solution` or `mistakes/NAME`, under the names that a student's would have."""
        settings, first = self.settings, self.settings.first_file
        # A mistake need hold only the files that differ.
        files = self.solution_files if name.startswith("mistakes/") else {}
        if f"{name}.cu" in self.files:
            return files | {next(iter(files), first): self.files[f"{name}.cu"]}
        files |= {settings.name_of(path) or path: self.files[f"{name}/{path}"] for path in self._code_in(name)}
        return dict(sorted(files.items(), key=lambda item: (item[0] != first, item[0])))

    def _code_in(self, folder: str) -> list[str]:
        documents = self.settings.rubric.documents
        return [path for path in _under(folder, self.files) if Path(path).name not in documents]

    def path_of(self, name: str, file: str = "") -> str:
        """Where that lies in the folder, or one file of it."""
        paths = (path for path in self._code_in(name) if self.settings.name_of(path) == file)
        return f"{name}.cu" if f"{name}.cu" in self.files else f"{name}/{next(paths, file)}"

    def sources(self, name: str) -> SourceTree:
        """The same, to be graded."""
        return SourceTree(files=_encoded(self.handed_in(name)))


def _encoded(texts: Mapping[str, str]) -> dict[str, bytes]:
    return {name: text.encode() for name, text in texts.items()}


def _under(folder: str, files: Mapping[str, _Content]) -> dict[str, _Content]:
    return {name.removeprefix(f"{folder}/"): each for name, each in files.items() if name.startswith(f"{folder}/")}


def slug_of(folder: Path) -> str:
    if not _SLUG.fullmatch(slug := folder.resolve().name):
        raise WarpgradeError(f"{folder}: name an exercise's folder with lower-case letters, digits and hyphens.")
    return slug


def read_folder(folder: Path) -> Revision:
    try:
        files, binary = _files(folder)
    except OSError as error:
        raise WarpgradeError(f"{error.filename or folder} cannot be read: {error.strerror}.") from None
    return checked(Revision(slug=slug_of(folder), files=files, binary=binary), folder)


def checked(revision: Revision, folder: Path) -> Revision:
    """Raises unless its settings are valid and fit its files. The messages name the files as in `folder`."""
    files = revision.files
    try:
        settings = revision.settings
    except tomllib.TOMLDecodeError as error:
        raise WarpgradeError(f"{folder / SETTINGS_FILE}: {error}") from None
    except ValidationError as error:
        raise WarpgradeError(explain(error, revision.files[SETTINGS_FILE], str(folder / SETTINGS_FILE))) from None
    known = {name.split("/")[1].removesuffix(".cu") for name in files if name.startswith("mistakes/")}
    if unmatched := set(settings.mistakes) ^ known:
        raise WarpgradeError(
            f"{folder}: a known mistake needs both a file in mistakes/ and an entry under [mistakes]; "
            f"check {', '.join(sorted(unmatched))}."
        )
    for name in ("starter", "solution", *(f"mistakes/{each}" for each in known)):
        _check_handin(revision, name, folder)
    if both := sorted(revision.provided.keys() & revision.private.keys()):
        raise WarpgradeError(f"{folder}: {both[0]} is both provided and private. Keep one of them.")
    ours = {Path(name).name: name for name in (*revision.provided, *revision.private)}
    if taken := next((ours[name] for each in settings.required_files if (name := Path(each).name) in ours), None):
        raise WarpgradeError(f"{folder}: students hand in {taken}, so it belongs in starter/ and solution/ alone.")
    return revision


def _check_handin(revision: Revision, name: str, folder: Path) -> None:
    settings, files, place = revision.settings, revision.handed_in(name), folder / name
    if other := next((path for path in files if not settings.takes(path)), None):
        raise WarpgradeError(
            f"{place / other} would not be taken from a student. Name it under `submit`, or move it to provided/."
        )
    counts = Counter(map(settings.name_of, _under(name, revision.files)))
    if twice := next((each for each in files if counts[each] > 1), None):
        raise WarpgradeError(f"{place} has {twice} twice. Keep one, or give each its folder under `submit`.")
    missing = [each for each in settings.required_files if each not in files]
    if missing or not files:
        raise WarpgradeError(f"{place} lacks {', '.join(missing) or 'source files'}, which `submit` asks for.")


def unused_files(folder: Path, revision: Revision) -> list[str]:
    """Those in the folder that are no part of its revision, or that are neither compiled, read nor shown."""
    kept = revision.files.keys() | revision.binary.keys()
    included = {Path(name).name for text in revision.private.values() for name in _INCLUDED.findall(text)}
    compiled = SOURCES if revision.settings.has_host_code else ".cu"

    def is_used(name: str) -> bool:
        if not name.startswith(("starter/", "provided/", "data/")) and name in revision.binary:
            return False
        is_built = name.endswith(compiled) or Path(name).name in included
        return name in kept and (is_built or not name.startswith("private/"))

    return [name for name in _listing(folder, "") if not is_used(name)]


def _files(folder: Path) -> tuple[dict[str, str], dict[str, bytes]]:
    single = [name for name in _REQUIRED if (folder / name).is_file()]
    standing_in = [name.removesuffix(".cu") for name in _REQUIRED if name.endswith(".cu") and name not in single]
    if missing := [name for name in _REQUIRED if name not in single and not _listing(folder, name.removesuffix(".cu"))]:
        raise WarpgradeError(f"{folder} is not a whole exercise: it lacks {', '.join(missing)}.")
    headers = sorted(path for path in folder.iterdir() if _HEADER.fullmatch(path.name))
    paths = [*(folder / name for name in single), *headers, *sorted(folder.glob("mistakes/*.cu"))]
    files, binary = {path.relative_to(folder).as_posix(): _read(path) for path in paths}, {}

    mistakes = [f"mistakes/{name}" for name in _listed_mistakes(files[SETTINGS_FILE]) if not _LITTER.fullmatch(name)]
    folders = [*standing_in, *(each for each in mistakes if f"{each}.cu" not in files), "provided", "private"]
    folders += ["data"] * bool(re.search(r"\btrial\.data\b|\.data\(", files["harness.py"]))
    names = [name for each in folders for name in _listing(folder, each)]
    if len(names) > MAX_FILES or sum((folder / name).stat().st_size for name in names) > MAX_BYTES:
        raise WarpgradeError(
            f"{folder} is over the limit of {MAX_FILES:,} files and {MAX_BYTES >> 20} MiB. "
            "Have the harness make its large inputs."
        )
    for name in names:
        data = (folder / name).read_bytes()
        if name.startswith("data/") or (text := _text(data, folder / name)) is None:
            binary[name] = data
        else:
            files[name] = text
    return files, binary


def _listed_mistakes(settings: str) -> list[str]:
    """Settings that are wrong are explained once the folder has been read."""
    with suppress(tomllib.TOMLDecodeError, ValidationError):
        return [*_settings_in(settings).mistakes]
    return []


def _listing(folder: Path, within: str) -> list[str]:
    names = (path.relative_to(folder).as_posix() for path in (folder / within).rglob("*") if not path.is_dir())
    return sorted(name for name in names if not _LITTER.fullmatch(name))


def _text(data: bytes, path: Path) -> str | None:
    """Last year's source files may be in any encoding that a student's may."""
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := data.decode("utf-8-sig")):
            return re.sub(r"\r\n?", "\n", text)
    try:
        return decode(data) if _CODE.fullmatch(path.name) else None
    except UnreadableSource as error:
        raise WarpgradeError(f"{path}: {error}") from None


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise WarpgradeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


@lru_cache(maxsize=256)
def _settings_in(text: str) -> ExerciseSettings:
    """A page loads many revisions, and the same ones as the last page."""
    return ExerciseSettings.model_validate(tomllib.loads(text))


def built_in() -> list[Revision]:
    """The exercises that come with Warpgrade, in teaching order."""
    revisions = [read_folder(path.parent) for path in BUILT_IN.glob(f"*/{SETTINGS_FILE}")]
    return sorted(revisions, key=lambda revision: revision.settings.order)


def find(name_or_folder: str) -> Revision:
    """A built-in exercise by its name, or any exercise by its folder."""
    if _SLUG.fullmatch(name_or_folder) and (BUILT_IN / name_or_folder).is_dir():
        return read_folder(BUILT_IN / name_or_folder)
    if Path(name_or_folder).is_dir():
        return read_folder(Path(name_or_folder))
    names = ", ".join(revision.slug for revision in built_in())
    raise WarpgradeError(f"There is no exercise {name_or_folder!r}. Give an exercise's folder, or one of: {names}.")
