"""The things that a course compares for an exercise: whose each is, and its code."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import BindParameter, bindparam, select
from sqlalchemy.orm import Session

from grader.accounts.models import Account, Role, User
from grader.exercises.models import Exercise, StoredRevision
from grader.grades import bulk
from grader.similarity import jobs
from grader.similarity.comparison import Work
from grader.similarity.models import AddedFile, Kind, StoredWork
from grader.storage.columns import StoredCourse
from grader.storage.scoping import in_course
from grader.submissions import authors
from grader.submissions.models import Submission
from worker.exercise.revision import Revision
from worker.model.fingerprint import Fingerprint
from worker.service.fingerprinting import FingerprintJob


class Subject(NamedTuple):
    kind: Kind
    submission_id: int | None = None
    file_id: int | None = None


@dataclass(frozen=True)
class Side:
    subject: Subject
    name: str
    authors: tuple[Account, ...] = ()
    teammates: frozenset[str] = frozenset()
    received_at: datetime | None = None
    course: StoredCourse | None = None
    """Only of an earlier term's submission."""

    @property
    def is_base(self) -> bool:
        return self.subject.kind in (Kind.HANDOUT, Kind.BASE_FILE)

    def work(self, fingerprint: Fingerprint) -> Work:
        """By login, so that someone who takes the course again is no pair with themselves."""
        logins = frozenset(author.login for author in self.authors)
        return Work(fingerprint, logins, self.teammates, is_source=self.subject.kind is not Kind.SUBMISSION)


def subject_of(work: StoredWork) -> Subject:
    return Subject(work.kind, work.submission_id, work.file_id)


def subjects(session: Session, exercise: Exercise, earlier: Collection[int]) -> list[Subject]:
    """`earlier` are the ids of other courses."""
    files = session.scalars(select(AddedFile).filter_by(exercise_id=exercise.id).order_by(AddedFile.id))
    found = [Subject(Kind.HANDOUT), Subject(Kind.SOLUTION), *map(_subject_of_file, files)]
    found += [Subject(Kind.SUBMISSION, each) for each in _submissions(session, exercise.slug)]
    for course_id in earlier:
        with in_course(session, course_id):
            found += [Subject(Kind.EARLIER, each) for each in _submissions(session, exercise.slug)]
    return found


def _subject_of_file(file: AddedFile) -> Subject:
    return Subject(Kind.BASE_FILE if file.is_base else Kind.FILE, file_id=file.id)


def _submissions(session: Session, slug: str) -> list[int]:
    """Each student's that counts, and their last. One who has dropped the course may still have been copied from."""
    chosen = set[int]()
    for record in bulk.records(session, select(User.id).where(User.role == Role.STUDENT)):
        if sent := record.attempts.get(slug):
            counted = record.grades[slug].counted
            chosen |= {sent[-1].id, counted.attempt.id if counted else sent[-1].id}
    return sorted(chosen)


def sides(session: Session, exercise: Exercise, wanted: Sequence[Subject]) -> dict[Subject, Side]:
    """Without the submissions that are gone, or are nobody's any more."""
    files = session.scalars(select(AddedFile).filter_by(exercise_id=exercise.id))
    names = {Subject(Kind.HANDOUT): jobs.HANDOUT, Subject(Kind.SOLUTION): jobs.SOLUTION}
    names |= {_subject_of_file(file): file.name for file in files}
    found = {each: Side(each, names[each]) for each in wanted if each in names}
    by_submission = {each.submission_id: each for each in wanted if each.submission_id}
    for course_id in courses_of(session, exercise.slug, by_submission):
        course = session.get_one(StoredCourse, course_id)
        with in_course(session, course_id):
            exercise_id = session.scalars(select(Exercise.id).filter_by(slug=exercise.slug)).one()
            is_its = Submission.exercise_id == exercise_id
            written_by = authors.by_submission(session, is_its, ~Submission.practice)
            logins = {row.id: row.login for row in session.execute(select(User.id, User.login))}
            teammates = authors.teammates(session, exercise_id)
            for number, received_at in session.execute(select(Submission.id, Submission.received_at).where(is_its)):
                if (subject := by_submission.get(number)) and (people := written_by.get(number)):
                    others = frozenset(logins[each] for author in people for each in teammates.get(author.id, ()))
                    name, term = ", ".join(sorted(each.login for each in people)), subject.kind is Kind.EARLIER
                    found[subject] = Side(subject, name, tuple(people), others, received_at, course if term else None)
    return found


def courses_of(session: Session, slug: str, submission_ids: Collection[int | None]) -> set[int]:
    # Written into the statement, which could not take as many parameters as a large class has submissions.
    ids = [each for each in submission_ids if each]
    wanted: BindParameter[list[int]] = bindparam("wanted", ids, expanding=True, literal_execute=True)
    query = select(Submission.course_id).where(Submission.id.in_(wanted), Submission.exercise.has(slug=slug))
    return set(session.scalars(query.distinct().execution_options(all_courses=True)))


def revision_of(session: Session, work: StoredWork) -> Revision:
    query = select(StoredRevision.content).filter_by(hash=work.revision_hash, course_id=work.course_id)
    return session.scalars(query).one()


def job_of(session: Session, subject: Subject, revision: Revision) -> FingerprintJob:
    if subject.submission_id:
        submission = session.get_one(Submission, subject.submission_id, execution_options={"all_courses": True})
        return FingerprintJob(sources=submission.handin.sources(revision), revision=revision)
    if subject.file_id:
        file = session.get_one(AddedFile, subject.file_id)
        return jobs.of_file(file.data, revision, is_base=file.is_base)
    return jobs.of_handout(revision) if subject.kind is Kind.HANDOUT else jobs.of_solution(revision)
