import io
import zipfile
from datetime import timedelta

import pytest
from sqlalchemy import select

from grader import administration
from grader.accounts import directory, passwords, tokens
from grader.accounts.models import StoredAccount
from grader.course import open_installation
from grader.errors import Forbidden, NotFound
from grader.exercises import rulebook
from grader.grades import manual
from grader.grades.standing import standing
from grader.lifecycle import ending
from grader.roster import erasure, renaming
from grader.settings import CourseSettings
from grader.storage import archives, backups
from grader.storage.columns import Base
from tests.support import builders, used_course
from tests.support.builders import BY_STAFF, NOON
from tests.support.figures import assert_figures_are_right
from tests.support.rows import rows_of


def archived(course, warpgrade):
    assert warpgrade(f"course archive {course.slug}").exit_code == 0
    return course.installation.course(course.slug)


def logins(installation):
    with installation.database.reading() as session:
        return set(session.scalars(select(StoredAccount.login)))


def test_the_tables_that_an_archive_keeps_exist():
    assert Base.metadata.tables.keys() >= archives.KEPT


def test_an_archived_course_refuses_changes_until_it_is_opened_again(course, other, ann, warpgrade):
    builders.graded(course, ann, builders.scoring(60))
    closed = archived(course, warpgrade)
    before = rows_of(course)
    with pytest.raises(Forbidden, match="archived"):
        builders.submission(closed, ann)
    with pytest.raises(Forbidden, match="archived"), closed.database.writing() as session:
        manual.override(session, BY_STAFF, ann, "add", 100, "Why not?")
    assert "archived" in warpgrade("rules exercise add --attempts 2").stderr
    assert rows_of(course) == before
    assert warpgrade("--course other rules exercise add --attempts 2").exit_code == 0
    warpgrade("course archive main --undo")
    assert builders.submission(course.installation.course(), ann) == 2


def test_a_deadline_that_passes_in_the_archive_gives_no_zeros(course, ann):
    later = NOON + timedelta(days=400)

    def points():
        assert_figures_are_right(course, later)
        with course.database.reading() as session:
            mine = standing(session, ann, later).exercises
        return [mine[slug].grade.final(mine[slug].phase) for slug in ("add", "vecadd")]

    def archive(*, archived):
        with course.installation.database.writing() as session:
            ending.set_archived(session, BY_STAFF, administration.named(session, "main"), archived=archived)

    with course.database.writing() as session:
        for slug, days in (("add", -2), ("vecadd", 2)):
            rulebook.change_exercise(session, BY_STAFF, slug, {"closes": str((NOON + timedelta(days=days)).date())})
    assert points() == [0, 0]
    archive(archived=True)
    assert points() == [0, None]
    archive(archived=False)
    assert points() == [0, 0]


def test_its_people_still_read_it_and_are_told_why_they_cannot_submit(course, ann, client, staff, stranger, warpgrade):
    number = builders.graded(course, ann, builders.scoring(60))
    token = builders.bearer(course, ann)
    archived(course, warpgrade)
    for browser, path in [(client, "/grades"), (client, f"/submissions/{number}"), (staff, "/staff/exercises/add")]:
        assert "This course was archived on" in browser.get(path).text
    assert archives.ARCHIVED in builders.words(client.get("/exercises/add"))
    sent = stranger.post(
        "/api/v1/exercises/add/submissions", headers=token, data={"file": (io.BytesIO(b"// New.\n"), "k.cu")}
    )
    assert (sent.status_code, sent.json["message"]) == (403, archives.ARCHIVED)


def test_work_that_was_queued_is_still_graded_and_a_student_can_still_be_erased(course, ann, warpgrade):
    builders.submission(course, ann)
    closed = archived(course, warpgrade)
    builders.finish_next(course.installation, builders.scoring(80))
    assert builders.grade(closed, ann).points == 80
    erasure.erase(closed.database, BY_STAFF, ann)
    assert rows_of(course)["submissions"] == []


def test_only_an_archived_course_is_erased_and_never_the_last(course, other, warpgrade):
    assert "Only an archived course" in warpgrade("course erase other --yes").stderr
    archived(other, warpgrade)
    assert "Add --yes" in warpgrade("course erase other").stderr
    assert warpgrade("course erase other --yes").exit_code == 0
    archived(course, warpgrade)
    assert "the only course" in warpgrade("course erase main --yes").stderr


def test_erasing_a_course_leaves_the_other_whole_and_a_backup_brings_it_back(course, other, warpgrade, tmp_path):
    used_course.fill(course)
    token = builders.bearer(course, builders.person(course, "only-here"))["Authorization"].split()[1]
    builders.graded(other, builders.person(other, "ann"), builders.scoring(40))
    archived(course, warpgrade)
    mine, theirs, everybody = rows_of(course), rows_of(other), logins(course.installation)
    assert warpgrade(f"course backup main {tmp_path}/main.zip").exit_code == 0
    assert "which is here" in warpgrade(f"course restore {tmp_path}/main.zip").stderr

    assert "now mean other" in warpgrade("course erase main --yes").stderr
    assert not any(rows_of(course).values())
    assert rows_of(other) == theirs
    assert logins(course.installation) == {"ann"}
    if file := course.database.file:
        assert b"only-here" not in b"".join(each.read_bytes() for each in file.parent.glob(f"{file.name}*"))

    warpgrade("course new main")
    assert "with --as" in warpgrade(f"course restore {tmp_path}/main.zip").stderr
    assert "Restored old, with" in warpgrade(f"course restore {tmp_path}/main.zip --as old").stdout
    assert unpaused(rows_of(course)) == unpaused(mine)
    assert rows_of(other) == theirs
    assert logins(course.installation) == everybody
    with course.installation.database.reading() as session:
        assert tokens.owner(session, token).login == "only-here"


def unpaused(rows):
    return {name: each for name, each in rows.items() if name != "lti_outboxes"}


@pytest.mark.exhaustive
def test_one_courses_backup_holds_nothing_of_another_and_opens_alone(course, other, warpgrade, tmp_path):
    builders.graded(course, builders.person(course, "stays-behind"), builders.scoring(10), b"// Of the first.\n")
    bo = builders.person(other, "bo")
    last = builders.graded(other, bo, builders.scoring(40))
    warpgrade("admin add bo")
    backups.back_up_course(course.installation.database, other.id, other.slug, path := tmp_path / "other.zip", NOON)
    with zipfile.ZipFile(path) as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    assert [
        each for each in ("stays-behind", "Of the first", course.home.session_secret()) if each.encode() in held
    ] == []

    with open_installation(CourseSettings(home=tmp_path / "new", database_url=None)) as new:
        backups.restore(new.database, new.home, path)
        (restored,) = new.courses()
        assert (restored.slug, rows_of(restored)) == ("other", rows_of(other))
        assert builders.submission(restored, bo, b"// Next.\n") == last + 1
        with new.database.reading() as session:
            assert not directory.named(session, "bo").is_administrator


@pytest.mark.exhaustive
@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_one_course_comes_back_from_a_backup_of_all(course, other, warpgrade, tmp_path):
    builders.graded(other, builders.person(other, "bo"), builders.scoring(40))
    assert "of 2 courses" in warpgrade(f"backup {tmp_path}/all.zip").stderr
    before = rows_of(other)
    archived(other, warpgrade)
    warpgrade("course erase other --yes")
    assert "main, other" in warpgrade(f"course restore {tmp_path}/all.zip").stderr
    assert warpgrade(f"course restore {tmp_path}/all.zip other").exit_code == 0
    assert rows_of(other) == before


@pytest.mark.exhaustive
@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_course_comes_back_though_one_of_its_people_was_renamed_since(course, other, warpgrade, tmp_path):
    builders.person(course, "bo")
    token = builders.bearer(other, builders.person(other, "bo"))["Authorization"].split()[1]
    warpgrade(f"course backup other {tmp_path}/other.zip")
    archived(other, warpgrade)
    warpgrade("course erase other --yes")
    warpgrade("user rename bo bob")
    assert warpgrade(f"course restore {tmp_path}/other.zip").exit_code == 0
    with course.installation.database.reading() as session:
        assert tokens.owner(session, token).login == "bob"


@pytest.mark.exhaustive
@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_link_that_staff_hold_does_not_open_a_course_that_comes_back(course, other, ann, warpgrade, tmp_path):
    builders.person(other, "ann")
    warpgrade(f"course backup other {tmp_path}/other.zip")
    archived(other, warpgrade)
    warpgrade("course erase other --yes")
    with course.database.writing() as session:
        secret = passwords.new_link(session, "ann", NOON, by_staff=True)
    warpgrade(f"course restore {tmp_path}/other.zip")
    with course.database.reading() as session, pytest.raises(NotFound):
        passwords.link_owner(session, secret, NOON)


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_an_archived_courses_roster_can_rename_someone_who_was_regraded(course, ann, warpgrade):
    builders.graded(course, ann, builders.scoring(60))
    builders.regraded(course, [builders.scoring(70)], logins=["ann"])
    with archived(course, warpgrade).database.writing() as session:
        renaming.rename(session, BY_STAFF, "ann", "anna")
    assert logins(course.installation) == {"anna"}
