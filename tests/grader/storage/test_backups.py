import json
import stat
import threading
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import select

from grader.course import open_course
from grader.exercises import catalogue
from grader.grades.standing import standing
from grader.settings import CourseSettings
from grader.storage import backups
from grader.storage.columns import Base
from grader.submissions import history
from tests.support import builders, used_course
from tests.support.builders import NOON
from tests.support.grading import graded
from tests.support.rows import as_stored
from worker.model.errors import WarpgradeError

KEPT = sorted(Path(__file__).with_name("backups").glob("*.zip"))


def everything(course):
    """Each table's rows, with JSON as the text that is stored."""
    with course.database.reading() as session:
        return {table.name: session.execute(as_stored(table)).all() for table in Base.metadata.tables.values()}


@pytest.fixture(params=["sqlite", "postgresql"], ids=lambda kind: f"to {kind}")
def new(request, tmp_path):
    url = request.getfixturevalue("new_postgres_database")() if request.param == "postgresql" else None
    with open_course(CourseSettings(home=tmp_path / "new", database_url=url)) as course:
        yield course


def backed_up(course, path):
    backups.back_up(course.database, course.home, path, NOON)
    return path


def test_every_byte_comes_back_and_the_course_goes_on(course, new, tmp_path):
    ann = used_course.fill(course)
    before = everything(course)
    assert [name for name, rows in before.items() if not rows] == []
    path = backed_up(course, tmp_path / "course.zip")
    backups.restore(new.database, new.home, path)
    assert (everything(new), new.home.session_secret()) == (before, course.home.session_secret())
    assert (builders.submission(new, ann), stat.S_IMODE(path.stat().st_mode)) == (4, 0o600)


@pytest.mark.exhaustive
@pytest.mark.slow
def test_a_backup_of_a_live_course_is_of_one_moment(course, ann, tmp_path):
    done = threading.Event()

    def submit():
        for number in range(100_000):
            builders.submission(course, ann, now=NOON + timedelta(minutes=number), practice=True)
            if done.is_set():
                return

    builders.submission(course, ann)
    (writer := threading.Thread(target=submit)).start()
    try:
        counts = [backups.back_up(course.database, course.home, tmp_path / f"{n}.zip", NOON) for n in range(3)]
    finally:
        done.set()
        writer.join()
    assert counts[0]["submissions"] < counts[-1]["submissions"]
    assert [each["runs"] for each in counts] == [each["submissions"] for each in counts]


def test_nothing_is_written_over(course, ann, tmp_path):
    path, before = backed_up(course, tmp_path / "course.zip"), everything(course)
    with pytest.raises(WarpgradeError, match="exists already"):
        backed_up(course, path)
    with pytest.raises(WarpgradeError, match="is in use"):
        backups.restore(course.database, course.home, path)
    assert everything(course) == before


@pytest.mark.parametrize("damage", ["cut short", "one bit", "another zip"])
def test_a_damaged_backup_changes_nothing(tmp_path, damage):
    data, path = bytearray(KEPT[-1].read_bytes()), tmp_path / "bad.zip"
    data[len(data) // 2] ^= 1
    path.write_bytes(data[: len(data) // 2] if damage == "cut short" else data)
    if damage == "another zip":
        zipfile.ZipFile(path, "w").close()
    with open_course(CourseSettings(home=tmp_path / "new")) as new:
        before = everything(new)
        with pytest.raises(WarpgradeError, match="damaged, or is no backup"):
            backups.restore(new.database, new.home, path)
        assert everything(new) == before


def assert_whole(course, backup):
    ann = builders.account_of(course, "ann")
    with course.database.reading() as session:
        for name, count in json.loads(zipfile.Path(backup, "backup.json").read_text())["rows"].items():
            assert (
                len(session.execute(select(Base.metadata.tables[{"course": "course_rules"}.get(name, name)])).all())
                == count
                > 0
            ), name
        points = {slug: each.grade.points for slug, each in standing(session, ann, NOON).exercises.items()}
        assert [points[slug] for slug in ("add", "vecadd", "reduction", "transpose")] == [100, 35, 50, 90]
        assert builders.source_of(session, ann, 1) == used_course.ODD_BYTES
        assert history.result(session, ann, 4)[1].profile.total.bank_conflicts == 5952
        return catalogue.all_current(session)


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_a_backup_from_an_earlier_version_is_restored_whole(new, path):
    backups.restore(new.database, new.home, path)
    assert len(assert_whole(new, path)) == 19


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_database_from_an_earlier_version_opens_whole_and_its_exercises_grade(path, tmp_path):
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path)
    with open_course(CourseSettings(home=tmp_path)) as course:
        (stored,) = [each for each in assert_whole(course, path) if each.slug == "transpose"]
    assert graded(stored, stored.solution).score == 100


@pytest.mark.exhaustive
def test_the_commands(stack, tmp_path):
    assert "There is no course" in stack.run("backup", str(tmp_path)).stderr
    stack.add_person("ann")
    assert (stack.run("backup", f"{tmp_path}/missing/").returncode, (tmp_path / "missing").exists()) == (2, False)
    path = stack.run("backup", str(tmp_path)).stdout.strip()
    stack.env["WARPGRADE_HOME"] = str(tmp_path / "new")
    assert "Restored 1 account and" in stack.run("restore", path).stdout
