"""From a download to what each student handed in. All reading is done here, before any grading."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from grader.batch.nested import open_zips
from grader.batch.work import StudentWork, why_not, work_of
from grader.errors import Refused
from grader.handins.archive import list_archive
from grader.handins.folder import list_folder
from grader.handins.listing import Listing, Skipped
from grader.lms.download import sort_out
from grader.lms.files import Claim, File, Submitter
from grader.lms.names import Coursework
from worker.exercise.revision import Revision


@dataclass(frozen=True)
class Download:
    layout: str
    handins: tuple[StudentWork, ...]
    skipped: tuple[Skipped, ...]
    """Everything that will not be graded, the students' other files included."""
    warnings: tuple[str, ...]


def read_download(
    path: Path,
    layout: str | None = None,
    outputs: Collection[Path] = (),
    work: Coursework | None = None,
    encoding: str | None = None,
    *,
    revision: Revision,
) -> Download:
    with nullcontext(list_folder(path, outputs)) if path.is_dir() else list_archive(path, encoding) as listing:
        return _download(open_zips(listing), layout, work or Coursework(), revision)


def _download(listing: Listing, layout: str | None, work: Coursework, revision: Revision) -> Download:
    found, claims = sort_out(listing.files, layout, work)
    if layout not in (None, found):
        raise Refused(f"This is not laid out as a {str(layout).capitalize()} download. Leave out --layout.")
    sent = defaultdict[Submitter, dict[File, Claim]](dict)
    for claim, files in claims:
        for each in claim.students:
            # macOS stores an accent apart from its letter.
            student = replace(each, name=unicodedata.normalize("NFC", each.name))
            sent[student] |= dict.fromkeys(files, claim)
    claimed = {file for _, files in claims for file in files}
    unclaimed = [file for file in listing.files if file not in claimed]
    students = sorted(sent, key=lambda student: (student.name.casefold(), student))
    handins = [work_of(student, sent[student], unclaimed, revision) for student in students]
    skipped = {
        *listing.skipped,
        *(Skipped(file.path, why_not(file, "not CUDA source, and in no student's folder")) for file in unclaimed),
        *(each for handin in handins for each in handin.skipped),
    }
    return Download(found, tuple(handins), tuple(sorted(skipped)), listing.warnings)
