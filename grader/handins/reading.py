"""A hand-in from each of its origins: uploaded files, the editor's text, or a path on this machine."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from grader.errors import Refused, TooLarge, file_errors
from grader.handins import documents, selection, unpacking
from grader.handins.files import HandIn, HandInFile
from grader.handins.folder import list_folder
from grader.handins.listing import tidy
from grader.handins.names import listed, shown
from grader.lms.files import File
from worker.exercise.revision import Revision


@dataclass(frozen=True)
class SentFiles:
    """All that was sent, with its zips and notebooks opened."""

    files: Sequence[File]
    label: str
    loose: Collection[File] = ()
    """Those that were chosen by themselves, and came in no folder, zip or notebook."""

    def hand_in(self, revision: Revision) -> HandIn:
        return replace(self.code(revision), documents=self.documents(revision))

    def code(self, revision: Revision) -> HandIn:
        """Without its documents. A lone file is the answer, whatever it is called."""
        others = self.others(revision)
        main = others[0] if len(others) == 1 and others[0] in self.loose else None
        return replace(selection.select(others, revision, main), label=self.label)

    def documents(self, revision: Revision) -> tuple[HandInFile, ...]:
        found = documents.find(self.files, self.loose, revision)
        return tuple(documents.take(name, copies, revision) for name, copies in found.items())

    def others(self, revision: Revision) -> list[File]:
        """All but the documents."""
        found = {file for copies in documents.find(self.files, self.loose, revision).values() for file in copies}
        return [file for file in self.files if file not in found]


def uploaded(uploads: Sequence[tuple[str, bytes]]) -> SentFiles:
    """A browser gives the files of a folder their paths in it. A lone file's name is only ever shown."""
    if sum(len(data) for _, data in uploads) > unpacking.MAX_BYTES:
        raise TooLarge(unpacking.TOO_LARGE)
    paths = [PurePosixPath(re.sub(r"^(?:[A-Za-z]:)?/+", "", name.replace("\\", "/"))) for name, _ in uploads]
    if len(paths) == 1:
        paths = [PurePosixPath("".join(filter(str.isprintable, paths[0].name))[-255:].strip(".") or "unnamed")]
    if climbing := next((path for path in paths if ".." in path.parts), None):
        raise Refused(f"The hand-in is refused, because the path {shown(climbing)!r} leaves its folder.")
    contents = (data for _, data in uploads)
    files = list(map(unpacking.in_memory, (path if path.parts else "unnamed" for path in paths), contents))
    return _chosen([file for file in files if len(file.path.parts) == 1], [f for f in files if len(f.path.parts) > 1])


def on_disk(path: Path) -> SentFiles:
    if path.is_dir():
        return SentFiles(unpacking.unpack_folder(list_folder(path).files), shown(path.resolve().name))
    return uploaded([(path.name, read_whole(path))])


def typed(texts: Mapping[str, str], revision: Revision) -> HandIn:
    """The editor's files, the first one first."""
    files = [unpacking.in_memory(name, text.encode()) for name, text in texts.items()]
    handin = selection.select(files, revision, main=files[0])
    return replace(handin, code=tuple(replace(file, path=None) for file in handin.code))


def _chosen(loose: Sequence[File], in_folders: Sequence[File]) -> SentFiles:
    label = listed(dict.fromkeys(file.path.parts[0] for file in (*loose, *in_folders)) or ["nothing"])
    files = [*unpacking.unpack(loose), *unpacking.unpack_folder(tidy(in_folders, ()).files)]
    return SentFiles(files, shown(label), set(loose) & set(files))


def read_whole(path: Path) -> bytes:
    """Once, since it may be a pipe."""
    with file_errors(path, "read"), path.open("rb") as file:
        return file.read(unpacking.MAX_BYTES + 1)
