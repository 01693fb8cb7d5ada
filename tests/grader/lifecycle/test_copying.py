from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from grader import administration
from grader.audit import Actor
from grader.errors import Refused
from grader.exercises import catalogue, rulebook
from grader.exercises.models import Exercise
from grader.lifecycle.copying import copy_course
from tests.support import builders, used_course
from tests.support.builders import NOON
from tests.support.rows import rows_of

on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def copied(course, starts="", now=NOON):
    with course.installation.database.writing() as session:
        copy_course(session, Actor("admin", now), administration.named(session, "main"), "next", None, starts)
    return course.installation.course("next")


def rules_in(course):
    with course.database.reading() as session:
        return rulebook.exercise_rules(session)


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def test_a_copy_has_the_exercises_and_rules_and_nothing_of_anybody(course):
    used_course.fill(course)
    before = rows_of(course)
    copy = copied(course)
    held = {name: len(rows) for name, rows in rows_of(copy).items() if rows}
    assert held.keys() - {"similarity_files"} == {"course_rules", "exercises", "revisions", "audit", "grade_changes"}
    assert {(each.user_id, each.submission_id) for each in rows_of(copy)["grade_changes"]} == {(None, None)}
    assert held["audit"] == 1
    assert rows_of(course) == before
    with course.database.reading() as old, copy.database.reading() as new:
        assert catalogue.all_current(new) == catalogue.all_current(old)
        assert rulebook.course_rules(new) == rulebook.course_rules(old)
        assert not set(new.scalars(select(Exercise.seed))) & set(old.scalars(select(Exercise.seed)))
    builders.exercise_rules(copy, due=None)
    student = builders.person(copy, "ann")
    builders.graded(copy, student, builders.scoring(70))
    assert builders.grade(copy, student).points == 70


@on_sqlite
def test_dates_keep_their_distance_and_their_time_of_day_across_a_change_of_clocks(course):
    builders.course_rules(course, time_zone="Europe/Berlin")
    builders.exercise_rules(course, opens=utc(2030, 1, 7, 8), due=utc(2030, 1, 14, 22, 59), attempts=3)
    builders.exercise_rules(course, "vecadd", closes=utc(2030, 1, 28, 22, 59))
    rules = rules_in(copied(course, "2030-10-14"))
    assert (rules["add"].opens, rules["add"].due) == (utc(2030, 10, 14, 7), utc(2030, 10, 21, 21, 59))
    assert (rules["add"].closes, rules["add"].attempts) == (None, 3)
    assert rules["vecadd"].closes == utc(2030, 11, 4, 22, 59)


@on_sqlite
def test_dates_that_land_in_a_skipped_hour_stay_in_order(course):
    builders.course_rules(course, time_zone="Europe/Berlin")
    builders.exercise_rules(course, due=utc(2030, 1, 6, 1, 30), closes=utc(2030, 1, 6, 2))
    rules = rules_in(copied(course, "2030-03-31"))["add"]
    assert rules.due == rules.closes == utc(2030, 3, 31, 1, 30)


@on_sqlite
@pytest.mark.parametrize(("days_on", "weeks"), [(-100, 3), (3, 3), (70, 11), (69, 10)])
def test_by_default_the_copy_begins_after_today_and_after_the_old_term(course, days_on, weeks):
    builders.exercise_rules(course, opens=NOON, due=NOON + timedelta(days=14))
    assert rules_in(copied(course, now=NOON + timedelta(days=days_on)))["add"].opens == NOON + timedelta(weeks=weeks)


@on_sqlite
@pytest.mark.parametrize(
    ("starts", "says"), [("soon", "not a day"), ("9999-12-31", "years"), ("2031-01-01", "none to")]
)
def test_a_first_day_that_cannot_be_used_makes_no_course(course, starts, says):
    with pytest.raises(Refused, match=says):
        copied(course, starts)
    assert [each.slug for each in course.installation.courses()] == ["main"]


@on_sqlite
def test_the_command_says_where_the_dates_went(course, warpgrade):
    builders.exercise_rules(course, due=NOON)
    made = warpgrade("course new next --from main --starts 2030-09-06")
    assert "from 2030-09-06 to 2030-09-06: 189 days later" in made.stderr
    assert "no course 'nowhere'" in warpgrade("course new third --from nowhere").stderr
    assert "next already" in warpgrade("course new next --from main").stderr
