"""Databases of earlier formats, written as those versions wrote them, open whole."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, insert, select, update

from grader import audit
from grader.accounts import directory, tokens
from grader.course import open_course
from grader.delivery import leases
from grader.delivery.status import WorkerRegistry
from grader.grades.standing import standing
from grader.handins.files import HandInFile
from grader.settings import CourseSettings
from grader.storage import backups
from grader.storage.database import Database
from grader.storage.home import DataFolder
from grader.submissions import history
from grader.submissions.models import Run
from tests.support.builders import NOON, SOURCE, account_of, source_of, submission
from worker.exercise.revision import find
from worker.queue.messages import Hello

MISMATCH = {"buffer": "c", "size": 9, "wrong": 1, "unwritten": 0, "first": []}
CASE = {"name": "n=9", "hidden": False, "status": "wrong", "mismatches": [MISMATCH]}
FINDINGS = [{"code": "data-race"}, {"code": "wrong-output", "caused_by": 0}]
FOUND = {"findings": [each | {"title": "t", "message": "m"} for each in FINDINGS], "engines": ["sim"], "compiler": "c"}
RESULTS = (("failed", 30), ("compile-error", 0), ("error", None))


def write_format_0001(settings):
    settings.home.mkdir()
    revision = find("add")
    with (
        closing(Database(settings.database_url or DataFolder(settings.home).database_url)) as old,
        old.writing() as session,
    ):
        config = Config(attributes={"connection": session.connection()})
        config.set_main_option("script_location", "grader.storage:migrations")
        command.upgrade(config, "0001")
        (metadata := MetaData()).reflect(session.connection())

        def add(table, **row):
            session.execute(insert(metadata.tables[table]).values(**row))

        add("users", login="ann", role="student", session_key="k", demo=False, created_at=NOON)
        add("api_tokens", user_id=1, digest=tokens.digest("wg_old"), created_at=NOON)
        add("revisions", hash=revision.hash, content=revision.model_dump_json(), created_at=NOON)
        add("exercises", slug="add", revision_hash=revision.hash, seed=1)
        for number, (verdict, score) in enumerate(RESULTS, 1):
            result = {"verdict": verdict, "score": score, "max_score": 100}
            report = json.dumps({"format": 1, "exercise": "add", "revision": "r", "cases": [CASE], **FOUND, **result})
            run = {"revision_hash": revision.hash, "seed": 1, "priority": 0, "state": "done", "tries": 1}
            add("submissions", user_id=1, exercise_id=1, received_at=NOON, source=SOURCE)
            add("runs", submission_id=number, queued_at=NOON, report=report, **run, **result)
        submissions = metadata.tables["submissions"]
        session.execute(update(submissions).values(current_run_id=submissions.c.id))


def test_format_0001(settings):
    write_format_0001(settings)
    with open_course(settings) as course, course.database.reading() as session:
        ann = account_of(course, tokens.owner(session, "wg_old").login)
        progress = standing(session, ann, NOON).exercises["add"]
        assert [(each.verdict, each.score) for each in reversed(progress.receipts)] == list(RESULTS)
        assert (progress.phase, progress.attempts_used, progress.grade.points) == ("open", 1, 30)
        assert source_of(session, ann, 1) == SOURCE
        assert history.result(session, ann, 1)[1].cases[0].mismatches[0].wrong == 1
        assert session.get_one(Run, 1).kind == "live"
        run, anew = session.get_one(Run, 1), Run()
        anew.take(run.report)
        for name in ("codes", "causes", "engines", "compiler"):
            assert getattr(run, name) == getattr(anew, name) != ""


def backup_0005_with_every_kind_of_run(folder):
    """Its first run is live and its second a regrade's. The next two become the demo's and a timing run."""
    with zipfile.ZipFile(Path(__file__).with_name("backups") / "0005.zip") as kept:
        kept.extractall(folder)
    with closing(sqlite3.connect(folder / "course.db")) as database, database:
        database.executemany("UPDATE runs SET priority = ? WHERE id = ?", [(10, 3), (20, 4)])
    with zipfile.ZipFile(folder / "backup.zip", "w") as backup:
        for name in ("backup.json", "session-secret", "course.db"):
            backup.write(folder / name, name)
    return folder / "backup.zip"


def assert_kinds_and_audit_entries(course):
    with course.database.reading() as session:
        runs = session.execute(select(Run.kind, Run.priority).order_by(Run.id).limit(4)).all()
        assert runs == [("live", 0), ("regrade", 10), ("demo", 10), ("timing", 20)]
        assert session.execute(select(Run.untimed, Run.markable, Run.ratios).distinct()).all() == [(0, 0, None)]
        timing = session.get_one(Run, 4)
        assert timing.timed_run_id == timing.submission.current_run_id
        assert {run.needs_gpu for run in session.scalars(select(Run))} == {False}
        reports = [run.report for run in session.scalars(select(Run).where(Run.state == "done")) if run.report]
        assert {report.needs_gpu for report in reports} == {False}
        assert ("Overrode a grade in vecadd", "ann") in [
            (each.what, each.subject) for each in audit.entries(session, 9)
        ]


def test_the_runs_of_a_database_0005_get_their_kinds(tmp_path):
    backup_0005_with_every_kind_of_run(tmp_path)
    with open_course(CourseSettings(home=tmp_path)) as course:
        assert_kinds_and_audit_entries(course)


def test_a_run_that_was_waiting_in_a_database_0005_goes_to_any_worker(tmp_path):
    backup_0005_with_every_kind_of_run(tmp_path)
    with closing(sqlite3.connect(tmp_path / "course.db")) as database, database:
        database.execute("UPDATE runs SET state = 'queued' WHERE id = 1")
    with open_course(CourseSettings(home=tmp_path)) as course:
        WorkerRegistry(course.database).heard(Hello(worker="g", slots=1, card="Test Card"), NOON)
        assert 1 in [each.lease.run for each in leases.claim(course.database, 9, NOON)]


def test_the_runs_of_a_backup_1_get_their_kinds(settings, tmp_path):
    with open_course(settings) as course:
        backups.restore(course.database, course.home, backup_0005_with_every_kind_of_run(tmp_path / "old"))
        assert_kinds_and_audit_entries(course)


def test_each_source_of_a_database_0010_becomes_a_file_and_no_id_comes_back(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("backups") / "0010.zip") as kept:
        kept.extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "course.db")) as database, database:
        database.execute("UPDATE sqlite_sequence SET seq = 50 WHERE name = 'submissions'")
        before = database.execute("SELECT id, filename, source FROM submissions").fetchall()
    with open_course(CourseSettings(home=tmp_path)) as course:
        ann = account_of(course, "ann")
        with course.database.reading() as session:
            after = [(number, history.code(session, ann, number).code) for number, _, _ in before]
        assert after == [(number, (HandInFile("kernel.cu", name, data),)) for number, name, data in before]
        assert submission(course, ann, b"new") == 51


@pytest.mark.parametrize(
    ("by", "what", "subject", "only_courses"),
    [
        ("ta", "Made a password link", "ann", {1}),
        ("ta", "Made password links", None, {1}),
        ("ta", "Made a password link", "ta", None),
        ("the command line", "Made a password link", "ann", None),
    ],
)
def test_what_staff_may_hold_of_an_account_0005_stays_in_the_first_course(tmp_path, by, what, subject, only_courses):
    backup_0005_with_every_kind_of_run(tmp_path)
    with closing(sqlite3.connect(tmp_path / "course.db")) as database, database:
        ids = dict(database.execute("SELECT login, id FROM users"))
        database.execute("UPDATE users SET password_hash = 'set'")
        database.execute("UPDATE api_tokens SET user_id = ?, digest = ? WHERE id = 1", (ids["ann"], tokens.digest("t")))
        entry = ("2031-01-01 00:00:00.000000", by, what, ids[subject] if subject else None)
        database.execute("INSERT INTO audit (at, actor, what, detail, subject_id) VALUES (?, ?, ?, '', ?)", entry)
    with open_course(CourseSettings(home=tmp_path)) as course, course.database.reading() as session:
        assert directory.named(session, "ann").only_courses == only_courses
        assert tokens.owner(session, "t").only_courses == only_courses
