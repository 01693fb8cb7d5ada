"""Writing an exercise's folder, and publishing a revision once it verifies."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import audit
from grader.audit import Actor, Topic
from grader.authoring.verification import gpu_notice, verify
from grader.course import Course
from grader.errors import Conflict, Refused, file_errors
from grader.exercises import catalogue, rulebook
from grader.exercises.models import Exercise
from grader.processes import SPAWN
from grader.submissions.models import Submission
from worker.exercise.revision import Revision, checked, read_folder, slug_of
from worker.model.errors import WarpgradeError
from worker.service.environment import open_environment
from worker.service.settings import WorkerSettings

_TEMPLATES = Path(__file__).with_name("templates")
_ATTEMPTED = select(Submission.exercise_id).where(~Submission.practice)


class Checked(NamedTuple):
    is_new: bool
    """False if it is the current revision already."""
    notice: str | None = None
    """That some cases need a GPU."""


def publish(course: Course, actor: Actor, revision: Revision, *, draft: bool = False) -> Checked:
    is_new, notice = check(course, revision)
    with course.database.writing() as session:
        is_new = is_new and store(session, actor, revision)
        if draft:
            rulebook.change_exercise(session, actor, revision.slug, {"draft": True})
    return Checked(is_new, notice)


def check(course: Course, revision: Revision) -> Checked:
    """Verify it, which is slow and holds no lock."""
    with course.database.writing() as session:
        if not _is_new(session, revision, None):
            return Checked(is_new=False)
    # In a process of its own: the sandbox is entered between fork and exec, which is unsafe in a threaded server.
    with ProcessPoolExecutor(1, SPAWN) as pool:
        fault, gpu_cases = pool.submit(_verified, course.settings, revision).result()
    if fault:
        raise Refused(f"{revision.slug} was not published. {fault}")
    return Checked(is_new=True, notice=gpu_notice(gpu_cases) if gpu_cases else None)


def store(session: Session, actor: Actor, revision: Revision, *, replaces: str | None = None) -> bool:
    """Make a checked revision current. With `replaces`, only if that hash still is."""
    if is_new := _is_new(session, revision, replaces):
        catalogue.publish(session, revision, actor.at)
        audit.record(
            session,
            actor,
            Topic.REVISION,
            f"Published {revision.slug}",
            f"Revision {revision.hash[:12]}",
            exercise=revision.slug,
        )
    return is_new


def edited(revision: Revision, files: dict[str, str]) -> Revision:
    """With some of its files replaced, and checked as a folder is."""
    texts = revision.files | {name: text.removeprefix("\ufeff") for name, text in files.items()}
    try:
        return checked(Revision(slug=revision.slug, files=texts, binary=revision.binary), Path(revision.slug))
    except WarpgradeError as error:
        raise Refused(str(error)) from None


def _is_new(session: Session, revision: Revision, replaces: str | None) -> bool:
    is_known = revision.slug in catalogue.slugs(session)
    current = catalogue.lock(session, revision.slug).revision_hash if is_known else None
    if replaces and replaces != current:
        raise Conflict(f"Someone else has published {revision.slug} since this page was loaded.")
    _keep_total(session, revision)
    _keep_marked_lines(session, revision)
    return current != revision.hash


def _keep_total(session: Session, revision: Revision) -> None:
    stored = session.scalar(select(Exercise).where(Exercise.slug == revision.slug, Exercise.id.in_(_ATTEMPTED)))
    if stored and (total := stored.revision.content.settings.rubric.total) != revision.settings.rubric.total:
        raise Refused(
            f"{revision.slug} was not published. It has scores out of {total:g}, so its rubric must total that."
        )


def _keep_marked_lines(session: Session, revision: Revision) -> None:
    marked = select(Submission.exercise_id).where(Submission.marks.has())
    if stored := session.scalar(select(Exercise).where(Exercise.slug == revision.slug, Exercise.id.in_(marked))):
        old, new = (
            {(line.name, line.points, line.file) for line in each.settings.rubric.manual}
            for each in (stored.revision.content, revision)
        )
        if old != new:
            raise Refused(
                f"{revision.slug} was not published. Work has been marked, so the lines that staff mark must keep "
                "their names, points and files."
            )


def _verified(settings: WorkerSettings, revision: Revision) -> tuple[str, tuple[str, ...]]:
    """Its faults, and the cases that need a GPU."""
    try:
        verification = verify(revision, open_environment(settings, with_card=False), thorough=False)
    except WarpgradeError as error:
        return str(error), ()
    return " ".join(verification.faults), verification.gpu_cases


def template(kind: Literal["kernel", "program"] = "kernel") -> Revision:
    return read_folder(_TEMPLATES / kind)


def write_folder(revision: Revision, folder: Path) -> None:
    """The folder must be new or empty, so nothing is overwritten."""
    slug_of(folder)
    with file_errors(folder, "made"):
        folder.mkdir(parents=True, exist_ok=folder.is_dir() and not any(folder.iterdir()))
        for name, data in ({name: text.encode() for name, text in revision.files.items()} | revision.binary).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
