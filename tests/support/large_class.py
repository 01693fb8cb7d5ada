"""A class of any size with made-up results, for counting queries and timing pages."""

import itertools
import random
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import Engine, event, insert, select, text, update

from grader import clock
from grader.accounts import directory
from grader.accounts.models import Enrolment, Role, User
from grader.appeals import StoredAppeal
from grader.audit import StoredAuditEntry
from grader.exercises.models import Exercise, Extension, StoredOverride
from grader.regrades import service
from grader.rules.terms import Override
from grader.submissions.models import Run, RunState, Submission, SubmissionFile
from tests.support import builders
from worker.model.source import MAIN_FILE

PAGED = (
    "/staff/gradebook",
    "/staff/gradebook?q=student&section=A&page=2",
    "/staff/students/1",
    "/staff/exercises",
    "/staff/inbox",
    "/staff/audit",
    "/staff/queue",
    "/staff/regrades",
    "/staff/roster",
    "/staff/settings",
    "/submissions/1",
    "/",
    "/exercises/add",
    "/grades",
)
WHOLE_CLASS = (
    "/staff",
    "/staff/gradebook?sort=Total&at_least=1",
    "/staff/exercises/add",
    "/staff/exercises/add/findings/data-race",
    "/staff/regrades/1",
    "/staff/regrades/1/preview.csv",
    "/staff/grades/csv.csv",
    "/staff/grades/canvas.csv",
    "/staff/grades/moodle.csv",
    "/staff/exercises/add/sources.zip",
)
_SUMMARY = ("verdict", "score", "max_score", "codes", "causes", "report")


def fill(course, students, each):
    """Into an empty course. One student in five has an extension and a request, and one in twenty an override.

    Students who are 400 apart do the same work, so ten times that class has just ten times of every kind of row.
    """
    due = clock.now() - timedelta(days=5)
    outcomes = [builders.failing_report(), builders.report(), builders.report(verdict="needs-review", score=None)]
    results = [_columns(outcome) for outcome in outcomes]
    builders.course_rules(course, time_zone="America/New_York", grace_days=2)
    with course.database.writing() as session:
        exercises = session.scalars(select(Exercise)).all()
        people = [_student(number, due) for number in range(students)]
        directory.admit(session, [each["login"] for each in people])
        session.execute(insert(User), people)
        for turn in range(each):
            chance = random.Random(turn)
            work = [
                (chance.choice(exercises), due + timedelta(days=chance.uniform(-14, 3)), result)
                for result in chance.choices(results, (60, 39.9, 0.1), k=400)
            ]
            if not turn:
                work[0] = (*work[0][:2], results[-1])  # The inbox of the smallest class is not empty.
            chosen = list(zip(range(turn * students, (turn + 1) * students), itertools.cycle(work)))
            sent = [
                {"user_id": 1 + number % students, "exercise_id": to.id, "received_at": at}
                for number, (to, at, _) in chosen
            ]
            runs = [
                {"submission_id": number + 1, "revision_hash": to.revision_hash, "seed": 1, "state": RunState.DONE}
                | {"queued_at": at, "finished_at": at}
                | result
                for number, (to, at, result) in chosen
            ]
            session.execute(insert(Submission), sent)
            file = {"name": MAIN_FILE, "is_document": False, "data": builders.SOURCE}
            session.execute(insert(SubmissionFile), [{"submission_id": number + 1} | file for number, _ in chosen])
            session.execute(insert(Run), runs, execution_options={"render_nulls": True})
        session.execute(update(Submission).values(current_run_id=Submission.id))
        _by_hand(session, range(1, students + 1, 5), exercises[0].id, due)
    for exercise in exercises:
        builders.exercise_rules(course, exercise.slug, due=due, late_penalty=10)
    regrade_id = builders.regraded(course, verdicts=["failed"])
    with course.database.writing() as session:
        done = {"state": RunState.DONE, "finished_at": due, "started_at": due}
        session.execute(update(Run).filter_by(state=RunState.QUEUED).values(done | _columns(builders.scoring(0))))
        service.apply(session, builders.BY_STAFF, regrade_id, never_lower=False)
        in_odd_turn = (Run.submission_id - 1) // students % 2 == 1
        session.execute(update(Run).where(Run.score == 0, in_odd_turn).values(results[0] | {"score": 100}))
        session.execute(text("ANALYZE") if course.settings.database_url else select(1))


def _columns(report):
    (run := Run()).take(report)
    return {name: getattr(run, name) for name in _SUMMARY}


def _student(number, now):
    known = {"name": f"Student {number}", "email": f"s{number}@example.edu", "canvas_id": str(number + 1)}
    listed = {"role": Role.STUDENT, "enrolment": Enrolment.LISTED, "section": "AB"[number % 2]}
    return {"login": f"s{number:05}", "created_at": now, **known, **listed}


def _by_hand(session, users, exercise, now):
    override = Override(points=50, reason="r", by="ta", at=now, score_then=0)
    session.execute(insert(Extension), [{"user_id": user, "exercise_id": exercise, "due": now} for user in users])
    overrides = [{"user_id": user, "exercise_id": exercise, "content": override} for user in users[::4]]
    session.execute(insert(StoredOverride), overrides)
    session.execute(insert(StoredAppeal), [{"submission_id": user, "message": "m", "asked_at": now} for user in users])
    entries = [
        {"at": now, "by": "ta", "what": "w", "detail": "d", "subject_id": user} for user in users for _ in range(9)
    ]
    session.execute(insert(StoredAuditEntry), entries)


@contextmanager
def counting_queries():
    statements = []

    def note(_connection, _cursor, statement, *_):
        statements.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        yield statements
    finally:
        event.remove(Engine, "before_cursor_execute", note)


def visitor(app, course):
    """Fetches any of the pages above: the staff's as a TA, and the rest as the first student."""
    browsers = {}
    for account in (builders.person(course, "ta", Role.TA), builders.account_of(course, "s00000")):
        builders.set_password(course, account)
        browser = browsers[account.is_staff] = app.test_client()
        builders.post_form(browser, "/login", login=account.login, password=builders.PASSWORD)

    def fetch(path):
        answer = browsers[path.startswith(("/staff", "/submissions"))].get(path, buffered=True)
        assert answer.status_code == 200, path

    return fetch
