import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import select, text
from sqlalchemy.exc import IntegrityError, StatementError

from grader.accounts.models import ApiToken
from grader.course import open_course
from grader.exercises import catalogue
from grader.exercises.models import Exercise
from grader.settings import CourseSettings
from grader.storage.columns import Base
from grader.submissions import history
from tests.support.builders import NOON, person, submission
from worker.exercise.revision import built_in
from worker.model.errors import WarpgradeError


def test_migrations_build_what_the_models_declare(course):
    with course.database.reading() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Base.metadata) == []


def test_a_new_course_has_the_built_in_exercises_each_with_its_own_seed(course):
    with course.database.reading() as session:
        assert [each.hash for each in catalogue.all_current(session)] == [each.hash for each in built_in()]
        assert len(set(session.scalars(select(Exercise.seed)))) == len(built_in())


@pytest.mark.exhaustive
def test_processes_that_start_together_make_one_course(settings, stack):
    stack.env["WARPGRADE_DATABASE_URL"] = settings.database_url or ""
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda number: stack.run("user", "add", f"s{number}"), range(4)))
    assert [result.returncode for result in results] == [0] * 4, [result.stderr for result in results]
    with open_course(settings) as course, course.database.reading() as session:
        assert len(catalogue.slugs(session)) == len(built_in())


def test_machines_with_their_own_folders_make_one_course(new_postgres_database, stack, tmp_path):
    stack.env["WARPGRADE_DATABASE_URL"] = new_postgres_database()
    starts = [
        stack.spawn(*stack.command, "migrate", env=stack.env | {"WARPGRADE_HOME": str(tmp_path / name)})
        for name in "abc"
    ]
    assert [start.popen.wait(120) for start in starts] == [0, 0, 0]


def test_opening_again_keeps_the_secret_and_the_seeds(settings):
    def secrets():
        with open_course(settings) as course, course.database.reading() as session:
            return course.home.session_secret(), set(session.scalars(select(Exercise.seed)))

    assert secrets() == secrets()


def test_the_data_folder_is_private(tmp_path):
    with open_course(CourseSettings(home=tmp_path / "a folder?" / "100%")) as course:
        person(course)
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in course.home.path.iterdir()}
    assert stat.S_IMODE(course.home.path.stat().st_mode) == 0o700
    assert modes == dict.fromkeys(["course.db", "course.db-wal", "course.db-shm", "session-secret"], 0o600)


def test_a_database_from_a_newer_version_is_refused(course):
    with course.database.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(WarpgradeError, match=r"format 9999.*newer version"), open_course(course.settings):
        pass


def test_foreign_keys_hold(course):
    with pytest.raises(IntegrityError), course.database.writing() as session:
        session.add(ApiToken(account_id=404, digest="d", created_at=NOON))


def test_a_time_keeps_its_instant_and_comes_back_in_utc(course, ann):
    submission_id = submission(course, ann, now=datetime(2030, 3, 1, 4, tzinfo=timezone(timedelta(hours=-8))))
    with course.database.reading() as session:
        received = history.receipt(session, ann, submission_id).received_at
    assert (received, received.tzinfo) == (NOON, UTC)


def test_a_time_without_a_zone_is_refused(course, ann):
    with pytest.raises(StatementError, match="time zone"):
        submission(course, ann, now=NOON.replace(tzinfo=None))


def test_hosts_with_no_lasting_disk_share_a_session_secret(tmp_path):
    for name in "ab":
        with open_course(CourseSettings(home=tmp_path / name, session_secret="s" * 32)) as course:
            assert course.home.session_secret() == "s" * 32
