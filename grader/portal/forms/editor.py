"""What the form on an exercise's page sends: the text of each file in the editor, and any files that were chosen."""

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from flask import request

from grader.errors import Refused
from grader.exercises.code import Code, first_name
from grader.handins import names, reading, selection
from grader.handins.files import HandIn, HandInFile
from grader.handins.reading import SentFiles
from grader.lms.files import read_source
from worker.exercise.revision import Revision

_OTHER_FILE = "source:"
_PROVIDED_TABS = 16
_PROVIDED_CHARACTERS = 512 * 1024
_USUAL_SUFFIXES = "cu cuh cpp cc cxx c h hpp hxx hh inl inc cu_inl ipynb"


@dataclass(frozen=True)
class Editor:
    """The code in the form, and the draft version that it came from. The fields are as `drafts.save` takes them."""

    code: Code
    version: str | None
    replaces: bool


@dataclass(frozen=True)
class Upload:
    """What came of the files that were chosen."""

    handin: HandIn | None = None
    """Their code, if they hold any. It is sent byte for byte."""
    code: Code | None = None
    """What the editor is to show."""
    documents: tuple[HandInFile, ...] = ()
    notice: str = ""


def typed(intent: str) -> Editor:
    # Browsers send a text area with CRLF, whatever was typed. That must not count against the size limit.
    texts = {name: text.replace("\r\n", "\n") for name, text in request.form.items()}
    others = {name.removeprefix(_OTHER_FILE): text for name, text in texts.items() if name.startswith(_OTHER_FILE)}
    others.pop(request.form.get("remove", ""), None)
    version = None if intent == "overwrite" else request.form.get("draft_version")
    return Editor(Code(texts.get("source", ""), others), version, bool(request.form.get("replaces")))


def with_new_file(code: Code, revision: Revision) -> Code:
    name, patterns = request.form.get("new_file", "").strip(), open_patterns(revision)
    if name in (*code.named(revision), *revision.provided):
        raise Refused(f"There is a file called {name} already.")
    if not selection.is_usable_name(name) or not any(fnmatchcase(name, each) for each in patterns):
        raise Refused(f"Give the new file a name like {' or '.join(patterns) or 'those that the exercise asks for'}.")
    return replace(code, others=code.others | {name: ""})


def open_patterns(revision: Revision) -> list[str]:
    """What a student may call a file of their own."""
    settings = revision.settings
    return [PurePosixPath(each).name for each in settings.submit if each not in settings.required_files]


def provided_tabs(revision: Revision) -> dict[str, str]:
    """Headers first, then source. What does not fit on a page is in the exercise's download."""
    shown, left = dict[str, str](), _PROVIDED_CHARACTERS
    ranked = sorted(
        revision.provided, key=lambda name: (not names.HEADER.fullmatch(name), not names.SOURCE.fullmatch(name))
    )
    for name in ranked:
        if len(shown) < _PROVIDED_TABS and len(text := revision.provided[name]) <= left:
            shown[name], left = text, left - len(text)
    return shown


def wanted_names(revision: Revision) -> str:
    """A regular expression for the files of a folder that are worth uploading."""
    asked = (*revision.settings.submit, *revision.settings.rubric.documents)
    suffixes = {*_USUAL_SUFFIXES.split(), *(["pdf"] if revision.settings.rubric.documents else [])}
    own = (re.sub(r"[.+]", r"\\\g<0>", PurePosixPath(each).name).replace("?", ".").replace("*", ".*") for each in asked)
    return f"^(?:.*\\.(?:{'|'.join(sorted(suffixes))})(?:\\.txt)?|{'|'.join(own)})$"


def upload(code: Code, revision: Revision, *, is_saving: bool) -> Upload:
    """What is sent for a grade is taken whole. What is only saved may replace some of the editor's files."""
    chosen = [(file.filename or "", file.read()) for file in request.files.getlist("file") if file]
    if not chosen:
        return Upload()
    sent = reading.uploaded(chosen)
    # A script sends the same files again with each Run, and a newer report may have been chosen since.
    documents = () if "code_only" in request.form else sent.documents(revision)
    if documents and not sent.others(revision):
        return Upload(documents=documents)
    if is_saving and (kept := _beside(code, sent, revision)):
        texts = _replaced(code, sent, revision)
        notice = f"{names.listed(kept)} {'stays as it was' if len(kept) == 1 else 'stay as they were'} in the editor."
        return Upload(None, Code.of(texts, revision), documents, notice)
    handin = sent.code(revision)
    return Upload(handin, Code.of(handin.texts, revision), documents, left_out(handin))


def left_out(handin: HandIn) -> str:
    return names.left_out(handin.left_out) if handin.left_out else ""


def _beside(code: Code, sent: SentFiles, revision: Revision) -> list[str]:
    """The editor's files that stay, where those that were chosen are each plainly one file of the exercise."""
    files, tabs = sent.others(revision), code.named(revision)
    are_plain = all(file in sent.loose and revision.settings.takes(file.path.name) for file in files)
    if not revision.settings.names_its_files or not are_plain:
        return []
    is_answer = first_name(revision) not in revision.settings.required_files and any(map(names.is_source, files))
    return [] if is_answer else [name for name in tabs if name not in {file.path.name for file in files}]


def _replaced(code: Code, sent: SentFiles, revision: Revision) -> dict[str, str]:
    files = [HandInFile(each.path.name, each.path.name, read_source(each)) for each in sent.others(revision)]
    for file in files:
        if not selection.is_usable_name(file.name):
            raise Refused(f"A source file cannot be called {names.shown(file.name)!r}.")
    return code.named(revision) | {file.name: file.text for file in selection.checked(files)}
