"""Files of no LMS: any other roster, a CSV of grades, and a folder with a file, folder or zip for each student."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.errors import Refused
from grader.lms.files import Claim, Claimed, File, Folder, FolderEntry, Submitter, entries_at, is_zip
from grader.lms.formats import ExportColumn, ExportRow, GradebookFormat, Lms, RosterFormat, is_known
from grader.lms.names import Coursework, stem, words
from grader.lms.spreadsheet import CsvCell

# What staff keep beside the students' files. Any other loose file, such as `cy.pdf`, is taken for a student's.
_STAFF_FILE = re.compile(r"(readme.*|makefile|.*\.(md|txt|csv|tsv|xlsx|json|ya?ml|toml|log|py|sh|h|hpp|cuh))", re.I)
_FEW_FILES = 10


@dataclass(frozen=True)
class Reader:
    work: Coursework
    refuses_doubt: bool
    """False once the user has named the layout."""

    def claims(self, files: Sequence[File]) -> Iterator[Claimed]:
        """Looks through the folders that only wrap the class."""
        wrappers = list[str]()
        while len(named := self._named(files, len(wrappers))) == 1:
            [(name, item)] = named.items()
            if len(item.inner) < len(item.files):
                break
            wrappers.append(name)
            files = item.inner
        if owner := self._only_student(files, named, wrappers):
            yield Claim((Submitter(owner),)), files
        else:
            yield from self.claims_at(files, len(wrappers))

    def claims_at(self, files: Sequence[File], depth: int, section: str = "") -> Iterator[Claimed]:
        """Each name at that depth is a student, or a section with students in it."""
        named = self._named(files, depth)
        for name in [name for name in named if self._is_unpacked_here(named[name], named)]:
            yield from self.claims_at(named.pop(name).inner, depth + 1, section)
        people = self._people_in_each(named)
        # Folders that are plainly one student's show that the others at this depth are too.
        plain = sum(
            item.holds_source and not (item.is_loose or people[n] or n in self.work) for n, item in named.items()
        )
        for name, item in named.items():
            if self._is_section(name, named, people[name]):
                yield from self.claims_at(item.inner, depth + 1, f"{section}/{name}")
                continue
            if self.refuses_doubt and len(people[name]) >= max(2, plain):
                raise Refused(
                    f"It is unclear whether {name!r} is one student, or a folder of the students "
                    f"{_listed(people[name])}. For one student, give --layout plain. "
                    "For students, grade that folder by itself."
                )
            yield Claim((Submitter(name, place=section),)), item.files

    def _named(self, files: Sequence[File], depth: int) -> dict[str, FolderEntry]:
        """`ann/`, `ann.zip` and `ann.pdf` are all ann's. Files of the staff are left out."""
        found = defaultdict[str, list[File]](list)
        for name, item in entries_at(files, depth).items():
            is_document = item.is_loose and not item.holds_source
            if not (is_document and (_STAFF_FILE.fullmatch(name) or stem(name) in self.work)):
                found[stem(name) if item.is_loose or is_zip(name) else name] += item.files
        return {name: FolderEntry(under, depth) for name, under in found.items()}

    def _only_student(self, files: Sequence[File], named: Folder, wrappers: list[str]) -> str | None:
        """The folder's name, where all that it holds is named like one student's work."""
        sources = [name for name, item in named.items() if item.holds_source]
        work = [name for name in sources if name in self.work and not self._people(name, named[name])]
        is_all_work = bool(work) and len(work) == len(named)
        owners = [name for name in wrappers if name not in self.work and not self.work.is_section(name)]
        # `kernel.cu` and `kernel (1).cu` may be two students' files, saved by a browser.
        if is_all_work and owners and len(set(map(words, work))) == len(work):
            return owners[-1]
        reports = [name for name in entries_at(files, len(wrappers)) if {"report", "writeup"} & {*words(name)}]
        is_titled = any(words(name) in self.work.titles for name in work) and len(named) <= _FEW_FILES
        looks_like_work = is_titled or 3 * len(work + reports) >= len(named) if wrappers else is_all_work and reports
        # One file defines the entry and the rest do not, as in a program of several files.
        answers = self.work.answers(named)
        is_one_program = len(answers) == 1 < len(sources) and (answers[0] in work or (owners and len(sources) > 2))
        if self.refuses_doubt and len(named) > 1 and ((work and looks_like_work) or is_one_program):
            raise Refused(
                f"It is unclear whether {_listed(sources)} are students, or the files of one student. For students, "
                "give --layout plain. For one student, use `warpgrade check`."
            )
        return None

    def _is_unpacked_here(self, item: FolderEntry, named: Folder) -> bool:
        """Whether it is a zip of the students who lie beside it."""
        zipped = [file for file in item.inner if is_zip(file.path.parts[item.depth])]
        return sum(each in named and each not in self.work for each in self._named(zipped, item.depth + 1)) > 1

    def _is_section(self, name: str, named: Folder, people: list[str]) -> bool:
        item = named[name]
        if not self.work.is_section(name) and (
            name not in self.work or any(other.holds_source for other in named.values() if other is not item)
        ):
            return False
        inner = self._named(item.inner, item.depth + 1)
        if not item.holds_source:
            return bool(inner)
        return 2 * len(people) > len(self.work.answers(inner))

    def _people_in_each(self, named: Folder) -> dict[str, list[str]]:
        """Students give their files the same names. Sections do not, and are fewer than the students in them."""
        people = {name: self._people(name, item) for name, item in named.items()}
        holders = defaultdict[str, list[int]](list)
        for names in people.values():
            for each in names:
                holders[each].append(len(names))
        repeated = {each for each, sizes in holders.items() if len(sizes) > max(sizes)}
        return {name: [each for each in names if each not in repeated] for name, names in people.items()}

    def _people(self, name: str, item: FolderEntry) -> list[str]:
        """The names of the answers in a folder, at any depth, that are named neither after it nor after the work."""
        inner, own, people = self._named(item.inner, item.depth + 1), set(words(name)), list[str]()
        for each in self.work.answers(inner):
            if len(below := self._people(name, inner[each])) > 1:
                people += below
            elif not (each in self.work or re.fullmatch(r".|\d\d", each) or (own and own <= {*words(each)})):
                people.append(each)
        return people


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:3])) + ", ..." * (len(names) > 3)


def _gradebook(columns: Sequence[ExportColumn], rows: Sequence[ExportRow]) -> Iterator[list[CsvCell]]:
    slugs = [
        f"{c.slug} [points]" if is_known(c.slug) or c.slug in ("total", "provisional") else c.slug for c in columns
    ]
    has_flags = any(row.provisional for row in rows)
    yield ["login", "name", "email", "section", "student_id", *slugs, "total", *["provisional"] * has_flags]
    for row in rows:
        person = row.person
        # Summed as shown, so that the total is what a spreadsheet makes of the cells.
        graded = [round(points, 2) for points in row.points if points is not None]
        total = math.fsum(graded) if graded else None
        flags = [" ".join(row.provisional)] * has_flags
        yield [person.login, person.name, person.email, person.section, person.student_id, *row.points, total, *flags]


LMS = Lms(
    "plain", RosterFormat(()), GradebookFormat("csv", _gradebook, lambda person: person.login, flags_provisional=True)
)
