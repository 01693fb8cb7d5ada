"""A class of any size with made-up results, for counting queries and timing pages."""

import gc
import itertools
import random
import sqlite3
import threading
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import Engine, Pool, event, func, insert, select, text, update

from grader import administration, clock
from grader.accounts import directory
from grader.accounts.models import Enrolment, Role, User
from grader.appeals import StoredAppeal
from grader.audit import StoredAuditEntry
from grader.course import course_prefix
from grader.exercises.models import Exercise, Extension, StoredOverride
from grader.regrades import service
from grader.regrades.models import StoredRegrade
from grader.rules.terms import Override
from grader.storage.scoping import ALL_COURSES
from grader.submissions.models import Run, RunState, Submission, SubmissionFile
from tests.support import builders
from worker.model.source import MAIN_FILE

PAGED = (
    "/staff",
    "/staff/exercises/add",
    "/staff/exercises/add/findings/data-race",
    "/staff/gradebook",
    "/staff/gradebook?q=student&section=A&page=2",
    "/staff/gradebook?sort=Total&at_least=1",
    "/staff/students/{student}",
    "/staff/exercises",
    "/staff/marking",
    "/staff/inbox",
    "/staff/audit",
    "/staff/queue",
    "/staff/regrades",
    "/staff/roster",
    "/staff/settings",
    "/submissions/{submission}",
    "/",
    "/exercises/add",
    "/grades",
)
WHOLE_CLASS = (
    "/staff/regrades/{regrade}",
    "/staff/regrades/{regrade}/preview.csv",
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
        exercises = session.scalars(select(Exercise).order_by(Exercise.id)).all()
        first_user, first_submission, first_run = (_next_id(session, each) for each in (User, Submission, Run))
        people = [_student(course, number, due) for number in range(students)]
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
                {"user_id": first_user + number % students, "exercise_id": to.id, "received_at": at}
                for number, (to, at, _) in chosen
            ]
            runs = [
                {"submission_id": first_submission + number, "revision_hash": to.revision_hash, "seed": 1}
                | {"state": RunState.DONE, "queued_at": at, "finished_at": at}
                | result
                for number, (to, at, result) in chosen
            ]
            session.execute(insert(Submission), sent)
            file = {"name": MAIN_FILE, "is_document": False, "data": builders.SOURCE}
            session.execute(
                insert(SubmissionFile), [{"submission_id": first_submission + number} | file for number, _ in chosen]
            )
            session.execute(insert(Run), runs, execution_options={"render_nulls": True})
        session.execute(update(Submission).values(current_run_id=Submission.id - first_submission + first_run))
        _by_hand(
            session, range(first_user, first_user + students, 5), first_submission - first_user, exercises[0].id, due
        )
    for exercise in exercises:
        builders.exercise_rules(course, exercise.slug, due=due, late_penalty=10)
    regrade_id = builders.regraded(course, verdicts=["failed"])
    with course.database.writing() as session:
        done = {"state": RunState.DONE, "finished_at": due, "started_at": due}
        session.execute(update(Run).filter_by(state=RunState.QUEUED).values(done | _columns(builders.scoring(0))))
        service.apply(session, builders.BY_STAFF, regrade_id, never_lower=False)
        in_odd_turn = (Run.submission_id - first_submission) // students % 2 == 1
        session.execute(update(Run).where(Run.score == 0, in_odd_turn).values(results[0] | {"score": 100}))
        session.execute(text("ANALYZE") if course.settings.database_url else select(1))


def _next_id(session, model):
    return 1 + (session.scalar(select(func.max(model.id)).execution_options(**ALL_COURSES)) or 0)


def _columns(report):
    (run := Run()).take(report)
    return {name: getattr(run, name) for name in _SUMMARY}


def login(course, number):
    return f"{'s' if course.id == 1 else course.slug}{number:05}"


def _student(course, number, now):
    known = {"name": f"Student {number}", "email": f"s{number}@example.edu", "canvas_id": str(number + 1)}
    listed = {"role": Role.STUDENT, "enrolment": Enrolment.LISTED, "section": "AB"[number % 2]}
    return {"login": login(course, number), "created_at": now, **known, **listed}


def _by_hand(session, users, to_submission, exercise, now):
    override = Override(points=50, reason="r", by="ta", at=now, score_then=0)
    session.execute(insert(Extension), [{"user_id": user, "exercise_id": exercise, "due": now} for user in users])
    overrides = [{"user_id": user, "exercise_id": exercise, "content": override} for user in users[::4]]
    session.execute(insert(StoredOverride), overrides)
    session.execute(
        insert(StoredAppeal),
        [
            {"submission_id": user + to_submission, "message": "m", "asked_by_id": user, "asked_at": now}
            for user in users
        ],
    )
    entries = [
        {"at": now, "by": "ta", "what": "w", "detail": "d", "subject_id": user} for user in users for _ in range(9)
    ]
    session.execute(insert(StoredAuditEntry), entries)


@contextmanager
def counting_queries():
    """Of this thread alone. The garbage collector waits, since a session loads again any row that it has freed."""
    statements, thread = [], threading.current_thread()

    def note(_connection, _cursor, statement, *_):
        if threading.current_thread() is thread:
            statements.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    gc.disable()
    try:
        yield statements
    finally:
        gc.enable()
        event.remove(Engine, "before_cursor_execute", note)


@contextmanager
def counting_steps():
    """Gives a list with an item for every ten steps of SQLite's machine."""
    steps, thread = [], threading.current_thread()

    def watch(connection, *_):
        if isinstance(connection, sqlite3.Connection) and threading.current_thread() is thread:
            connection.set_progress_handler(lambda: steps.append(None), 10)

    def unwatch(connection, *_):
        if isinstance(connection, sqlite3.Connection):
            connection.set_progress_handler(None, 0)

    event.listen(Pool, "checkout", watch)
    event.listen(Pool, "checkin", unwatch)
    try:
        yield steps
    finally:
        event.remove(Pool, "checkout", watch)
        event.remove(Pool, "checkin", unwatch)


def another_course(installation, slug):
    with installation.database.writing() as session:
        administration.create_course(session, builders.BY_STAFF, slug)
    return installation.course(slug)


def visitor(app, course):
    """Fetches any of the pages above: the staff's as a TA, and the rest as the first student."""
    browsers = {}
    for account in (
        builders.person(course, f"ta-{course.slug}", Role.TA),
        builders.account_of(course, login(course, 0)),
    ):
        builders.set_password(course, account)
        browser = browsers[account.is_staff] = app.test_client()
        builders.post_form(browser, "/login", login=account.login, password=builders.PASSWORD)

    with course.database.reading() as session:
        models = {"student": User, "submission": Submission, "regrade": StoredRegrade}
        first = {name: session.scalar(select(func.min(each.id)).select_from(each)) for name, each in models.items()}

    def fetch(path):
        browser = browsers[path.startswith(("/staff", "/submissions"))]
        answer = browser.get(course_prefix(course.slug) + path.format(**first), buffered=True)
        assert answer.status_code == 200, path

    return fetch
