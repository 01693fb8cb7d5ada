"""Starting an exercise's check, its files, and how far it has come. `grader.delivery.similarity` carries it on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from grader import audit
from grader.accounts.models import Account
from grader.audit import Actor, Topic
from grader.errors import NotFound, Refused
from grader.exercises import catalogue
from grader.exercises.models import Exercise
from grader.similarity import jobs, sides, terms
from grader.similarity.models import AddedFile, Kind, Stage, StoredCheck, StoredWork
from grader.similarity.sides import Subject
from grader.similarity.summary import Entry, Name
from worker.model.fingerprint import VERSION, Fingerprint

MAX_FILES = 500


@dataclass(frozen=True)
class Progress:
    stage: Stage
    done: int
    total: int
    finished_at: datetime | None
    is_too_short: bool

    @property
    def is_running(self) -> bool:
        return self.stage in (Stage.READING, Stage.COMPARING)


def progress(session: Session) -> dict[str, Progress]:
    """By the slug of each exercise that has been checked."""
    counting = select(StoredWork.exercise_id, func.count(StoredWork.fingerprint), func.count(StoredWork.id))
    rows = session.execute(counting.where(StoredWork.is_wanted).group_by(StoredWork.exercise_id))
    counts = {exercise_id: (done, total) for exercise_id, done, total in rows}
    return {
        slug: Progress(check.stage, *counts.get(check.exercise_id, (0, 0)), check.finished_at, check.is_too_short)
        for slug, check in session.execute(select(Exercise.slug, StoredCheck).join_from(StoredCheck, Exercise))
    }


def earlier_terms(session: Session, exercise: Exercise) -> set[int]:
    """The ids of the other courses whose work the exercise's check has."""
    wanted = select(StoredWork.submission_id).filter_by(exercise_id=exercise.id, kind=Kind.EARLIER, is_wanted=True)
    return sides.courses_of(session, exercise.slug, set(session.scalars(wanted)))


def plan(session: Session, viewer: Account, slug: str, chosen: Collection[str]) -> list[Subject]:
    """`chosen` are the slugs of other courses. Work that the viewer may not see stays as it was brought in."""
    exercise = catalogue.named(session, slug)
    offered = {course.slug: course.id for course in terms.open_to(session, viewer, exercise)}
    if not offered.keys() >= set(chosen):
        raise Refused("You can compare only with a course that has this exercise, and whose instructor you are.")
    planned = sides.subjects(session, exercise, [offered[each] for each in chosen])
    if not any(each.kind is Kind.SUBMISSION for each in planned):
        raise Refused(f"No student has submitted to {slug} yet, so there is nothing to compare.")
    stored = session.scalars(select(StoredWork).filter_by(exercise_id=exercise.id, kind=Kind.EARLIER, is_wanted=True))
    earlier = sides.sides(session, exercise, [sides.subject_of(each) for each in stored]).values()
    return planned + [each.subject for each in earlier if each.course and each.course.slug not in offered]


def start(session: Session, actor: Actor, slug: str, planned: Sequence[Subject]) -> None:
    """A run that is under way gives way to this one. Fingerprints that still hold are kept."""
    exercise = catalogue.lock(session, slug)
    check = session.get(StoredCheck, exercise.id, with_for_update=True) or StoredCheck(exercise_id=exercise.id)
    check.stage, check.started_at, check.tries = Stage.READING, actor.at, 0
    check.lease_token = check.lease_expires_at = None
    session.add(check)
    missing = dict.fromkeys(sides.sides(session, exercise, planned))
    for work in session.scalars(select(StoredWork).filter_by(exercise_id=exercise.id)):
        holds = (work.revision_hash, work.version, work.failure) == (exercise.revision_hash, VERSION, None)
        work.is_wanted = holds and (subject := sides.subject_of(work)) in missing
        if work.is_wanted:
            del missing[subject]
    common = {"exercise_id": exercise.id, "revision_hash": exercise.revision_hash, "version": VERSION}
    if missing:
        session.execute(insert(StoredWork), [each._asdict() | common for each in missing])
    audit.record(session, actor, Topic.SIMILARITY, f"Started a similarity check of {slug}", exercise=slug)


def entries(session: Session, exercise: Exercise) -> list[Entry]:
    """For the command, with the terms that the course was copied from, and the fingerprints that workers have made."""
    revision = exercise.revision.content
    wanted = sides.subjects(session, exercise, terms.copied_from(session, exercise.course_id))
    current = select(StoredWork).filter_by(exercise_id=exercise.id, revision_hash=revision.hash, version=VERSION)
    stored = {sides.subject_of(each): each.fingerprint for each in session.scalars(current)}
    found = []
    for subject, side in sides.sides(session, exercise, wanted).items():
        logins = tuple(each.login for each in side.authors)
        names = (f"{side.name} ({side.course.slug})",) if side.course else logins or (side.name,)
        work = side.work(stored.get(subject) or Fingerprint())
        found.append(Entry(tuple(map(Name, names)), sides.job_of(session, subject, revision), work))
    return found


def files(session: Session, exercise: Exercise) -> list[AddedFile]:
    return list(session.scalars(select(AddedFile).filter_by(exercise_id=exercise.id).order_by(AddedFile.id)))


def add_files(session: Session, actor: Actor, slug: str, sent: Sequence[tuple[str, bytes]], *, is_base: bool) -> int:
    """All of them or none. Gives how many were new."""
    exercise = catalogue.lock(session, slug)
    if not sent:
        raise Refused("Choose one or more source files.")
    known = {file.data: file for file in files(session, exercise)}
    before = len(known)
    for path, data in sent:
        name = "".join(filter(str.isprintable, path))[-255:]
        jobs.check_source(name, data)
        if data not in known:
            known[data] = AddedFile(exercise_id=exercise.id, name=name, is_base=is_base, data=data)
            session.add(known[data])
        elif known[data].is_base != is_base:
            raise Refused(f"{name} is there already as {known[data].name}, with the other use. Remove that first.")
    if len(known) > MAX_FILES:
        raise Refused(f"An exercise can have {MAX_FILES} such files, and these would make {len(known)}.")
    if added := len(known) - before:
        audit.record(session, actor, Topic.SIMILARITY, "Added files to a similarity check", f"{added}", exercise=slug)
    return added


def remove_file(session: Session, actor: Actor, slug: str, file_id: int) -> None:
    exercise = catalogue.lock(session, slug)
    if not (file := session.scalar(select(AddedFile).filter_by(id=file_id, exercise_id=exercise.id))):
        raise NotFound("That file has been removed already.")
    session.delete(file)
    audit.record(session, actor, Topic.SIMILARITY, "Removed a file from a similarity check", file.name, exercise=slug)
