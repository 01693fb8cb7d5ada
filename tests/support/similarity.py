"""Similarity checks without workers: files are read in this process, with no preprocessor and no PTX."""

import json
from functools import cache
from pathlib import Path

from sqlalchemy import update

from grader.delivery.similarity import SimilarityChecks
from grader.exercises import catalogue
from grader.similarity import checks
from grader.similarity.finishing import finish
from grader.similarity.models import AddedFile, Kind, Matches, Stage, StoredCheck, StoredPair, StoredReview, StoredWork
from grader.submissions.models import Submission
from tests.support.builders import BY_STAFF, NOON
from worker.fingerprints.process import fingerprint_of
from worker.fingerprints.request import FingerprintRequest
from worker.model.fingerprint import VERSION, Fingerprint
from worker.model.source import MAIN_FILE
from worker.queue.messages import Fingerprinted

SLUG = "softmax"
FOLDER = Path(__file__).parents[1] / "similarity" / "tuning" / SLUG
LABELS = json.loads((FOLDER / "labels.json").read_text())
ORIGINAL, COPY = ((FOLDER / f"{name}.cu").read_text() for name in ("s18", "s22"))
RELATED = {*LABELS, *(label["of"] for label in LABELS.values())}
HONEST = [path.read_text() for path in sorted(FOLDER.glob("*.cu")) if path.stem not in RELATED]


@cache
def read(text, *entries, is_base=False):
    files = {MAIN_FILE: text.count("\n") + 1}
    return fingerprint_of(FingerprintRequest(text=text, files=files, entries=frozenset(entries), is_base=is_base))


def answer(delivery):
    made = read("\n".join(delivery.job.sources.texts().values()), is_base=delivery.job.kind == "base")
    return Fingerprinted(lease=delivery.lease, fingerprint=made)


def start(course, viewer, slug=SLUG, terms=()):
    with course.database.writing() as session:
        checks.start(session, BY_STAFF, slug, checks.plan(session, viewer, slug, terms))


def read_all(course):
    """Gives how many jobs there were."""
    carrier = SimilarityChecks(course.installation.database)
    carrier.is_running = True
    deliveries = carrier.claim(1000, NOON)
    carrier.record([answer(each) for each in deliveries], NOON)
    return len(deliveries)


def carry_out(course, slug=SLUG):
    count = read_all(course)
    with course.database.writing() as session:
        exercise_id = catalogue.named(session, slug).id
        session.execute(update(StoredCheck).filter_by(exercise_id=exercise_id).values(lease_token="0" * 32))
    finish(course.database, exercise_id, "0" * 32)
    return count


def add_similarity_rows(session, first_id, second_id=None):
    """A row in each table. The pair is of works 1 and 2: the two submissions, or the first and the solution."""
    first = session.get_one(Submission, first_id)
    exercise = {"exercise_id": first.exercise_id}
    made = {"revision_hash": first.exercise.revision_hash, "version": VERSION}
    made["fingerprint"] = Fingerprint(files={MAIN_FILE: 1})
    a, b = (
        StoredWork(**exercise, **made, kind=Kind.SUBMISSION if each else Kind.SOLUTION, submission_id=each)
        for each in (first_id, second_id)
    )
    session.add_all([a, b, AddedFile(**exercise, name="found.cu", is_base=False, data=b"int x;")])
    session.add(StoredCheck(**exercise, stage=Stage.DONE, started_at=NOON, finished_at=NOON))
    session.add(StoredReview(**exercise, user_id=first.user_id, note="Größe", saved_by="ta", saved_at=NOON))
    session.flush()
    session.add(StoredPair(a_id=a.id, b_id=b.id, score=0.5, flagged=True, matches=Matches(lines=((0, 0, 0, 0),))))
