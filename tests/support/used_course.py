"""A small course with a row in every table: python -m tests.support.used_course BACKUP"""

import sys
import tempfile
from pathlib import Path

from grader import appeals, comments, leaderboards
from grader.accounts import directory, sessions
from grader.accounts.models import Identity, PasswordAttempt, Role
from grader.course import open_course
from grader.dashboard.refresh import refresh
from grader.delivery.status import WorkerRegistry
from grader.exercises.models import DraftDocument, StoredDraft
from grader.grades import manual
from grader.marking.models import Claim
from grader.playground import programs
from grader.playground.models import Program
from grader.portal.forms import replay
from grader.regrades import service
from grader.settings import CourseSettings
from grader.storage import backups
from tests.support import builders, lab
from tests.support.builders import BY_STAFF, NOON, exercise_file
from tests.support.grading import graded
from tests.support.lti_rows import add_lti_rows
from tests.support.similarity import add_similarity_rows
from tests.support.team_rows import add_team_rows
from worker.queue.messages import Hello

ODD_BYTES = "// é\r\n".encode("utf-16") + builders.SOURCE.decode().encode("utf-16-le")
REALLY_GRADED = (
    ("reduction", "no-barrier-between-steps"),
    ("transpose", "no-padding"),
    ("vecadd-host", "copy-back-swapped"),
)


def fill(course):
    ann, ta = builders.person(course, "ann"), builders.person(course, "ta", Role.TA)
    builders.set_password(course, ann)
    builders.link(course, ta)
    builders.bearer(course, ann)
    builders.course_rules(course, time_zone="Asia/Kolkata", grace_days=2)
    builders.exercise_rules(course, due=NOON)
    builders.extension(course, ann, NOON.replace(month=4))
    first = builders.graded(course, ann, builders.failing_report(), ODD_BYTES, filename="é.cu")
    regrade = builders.regraded(course, [builders.report(timing=builders.timing())], reason="A better harness.")
    several = {"kernel.cu": builders.SOURCE, "util.cuh": b"// A helper.\n"}
    lab.publish(course, lab.SPEED + lab.MANUAL)
    lab.mark(course, ta, marked := lab.send(course, ann), "No plot", comment="Tidy.")
    lab.time_next(course, 1.5)
    lab.release(course)
    builders.submission(course, ann, several, filename="project.zip", documents={"report.pdf": b"%PDF-1.4\0"})
    WorkerRegistry(course.database).heard(Hello(worker="w", slots=1, card=None), NOON)
    with course.database.writing() as session:
        service.apply(session, BY_STAFF, regrade, never_lower=False)
        manual.override(session, BY_STAFF, ann, "vecadd", 35, "The index is right.")
        comments.write(session, ta, first, 1, "Look here.", NOON)
        appeals.ask(session, ann, first, "Why?", NOON)
        session.add(StoredDraft(user_id=ann.id, exercise_id=1, text=b"// \0", saved_at=NOON))
        session.add(DraftDocument(user_id=ann.id, exercise_id=1, name="a.txt", path="b.txt", saved_at=NOON, data=b"c"))
        session.add(
            Identity(account_id=directory.lock(session, "ann").id, issuer="https://university.example", subject="1")
        )
        session.add(PasswordAttempt(bucket="0" * 64, made_at=NOON))
        session.add(Claim(submission_id=marked, claimed_by="ta", claimed_at=NOON))
        leaderboards.choose_name(session, ann, "Warp")
        programs.run(session, programs.create(session, ann, "Mine", Program(source="// \0"), NOON), NOON)
        sessions.start(session, ann.login)
        add_lti_rows(session, ann, NOON)
        add_team_rows(session, ann, ta, first)
        add_similarity_rows(session, first)
        replay.claim(session, b"a form", NOON)
    refresh(course.database)
    return ann


def main(file):
    with tempfile.TemporaryDirectory() as home, open_course(CourseSettings(home=home, database_url=None)) as course:
        ann = fill(course)
        builders.finish_next(course, graded("add", builders.SOURCE))
        for slug, name in REALLY_GRADED:
            source = exercise_file(slug, f"mistakes/{name}.cu")
            builders.graded(course, ann, graded(slug, source), source.encode(), slug=slug)
        backups.back_up(course.database, course.home, Path(file), NOON)


if __name__ == "__main__":
    main(sys.argv[1])
