"""An id is given out once, so that an open page never acts on somebody else."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

from grader.course import open_course
from grader.roster.erasure import erase
from grader.settings import CourseSettings
from grader.storage import backups
from grader.storage.columns import Base
from tests.support.builders import BY_STAFF, NOON, person, submission

RELEASED = Path(__file__).with_name("backups") / "0005.zip"


def add_and_erase(course):
    """The ids of a student and of their submission."""
    student = person(course, "brief")
    ids = student.id, submission(course, student)
    erase(course.database, BY_STAFF, student)
    return ids


def following(ids):
    return tuple(each + 1 for each in ids)


def test_an_erased_students_ids_are_not_used_again(course):
    assert following(add_and_erase(course)) == add_and_erase(course)


def test_every_table_with_ids_counts_them_on_sqlite(tmp_path):
    """A migration that rebuilds a table must pass `table_kwargs={"sqlite_autoincrement": True}`."""
    with open_course(CourseSettings(home=tmp_path)) as course, course.database.reading() as session:
        counting = set(session.scalars(text("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'")))
    assert {name for name, table in Base.metadata.tables.items() if "id" in table.c} - counting == set()


@pytest.mark.exhaustive
@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
def test_nor_after_a_restore(course, tmp_path, request, target):
    ids = add_and_erase(course)
    backups.back_up(course.database, course.home, tmp_path / "course.zip", NOON)
    url = request.getfixturevalue("new_postgres_database")() if target == "postgresql" else None
    with open_course(CourseSettings(home=tmp_path / "new", database_url=url)) as new:
        backups.restore(new.database, new.home, tmp_path / "course.zip")
        assert add_and_erase(new) == following(ids)


def test_nor_in_a_database_from_which_the_newest_student_was_erased_before_it_was_migrated(tmp_path):
    with zipfile.ZipFile(RELEASED) as archive:
        archive.extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "course.db")) as old, old:
        ((erased,),) = old.execute("SELECT max(id) + 1 FROM users")
        old.execute("INSERT INTO audit (at, actor, what, detail) VALUES ('2030-01-01', 'ta', 'Erased a student', '')")
    with open_course(CourseSettings(home=tmp_path)) as course:
        ids = add_and_erase(course)
        assert ids[0] == erased + 1
        assert add_and_erase(course) == following(ids)
        with course.database.reading() as session:
            assert session.execute(text("PRAGMA foreign_key_check")).all() == []
            assert session.scalar(text("PRAGMA foreign_keys")) == 1
