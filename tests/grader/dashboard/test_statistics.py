"""The figures of an exercise agree with the gradebook, with what staff decided, and with what still waits."""

import re
from datetime import timedelta

from grader import clock
from grader.grades import manual
from tests.support import builders, teams
from tests.support.builders import (
    BY_STAFF,
    account_of,
    enrol,
    failing_report,
    graded,
    report,
    scoring,
    submission,
    words,
)
from tests.support.figures import assert_figures_are_right

DAY = timedelta(days=1)
UNSCORED = report(verdict="needs-review", score=None)


def people(course, *logins):
    enrol(course, "\n".join(["login", *logins]))
    return [account_of(course, login) for login in logins]


def sent(course, account, *reports):
    """Each is different code. The id of the last is returned."""
    return [graded(course, account, each, b"int x%d;" % number) for number, each in enumerate(reports)][-1]


def test_students_graded_by_hand_are_not_stuck_not_started_or_mistaken(course, staff):
    overridden, decided, excused, stuck, _ = people(course, "overridden", "decided", "excused", "stuck", "idle")
    failures = [failing_report()] * 3
    sent(course, overridden, *failures)
    reviewed, set_aside = sent(course, decided, *failures, UNSCORED), sent(course, stuck, *failures, UNSCORED)
    with course.database.writing() as session:
        manual.override(session, BY_STAFF, overridden, "add", 80, "Nearly.")
        manual.override(session, BY_STAFF, excused, "add", 100, "On paper.")
        manual.decide(session, BY_STAFF, reviewed, 100, "Right by eye.")
        manual.decide(session, BY_STAFF, set_aside, None, "Try without it.")
    page = words(staff.get("/staff/exercises/add"))
    assert "Stuck 1" in page
    assert "stuck last of 4" in page
    assert re.search(r"Not started 1 .* idle Extensions", page)
    assert "data-race 1 student" in page
    assert "Submitted3 of 5" in page
    assert "Pass rate33%" in page
    assert "data-race 1 student" in words(staff.get("/staff"))
    assert re.findall(r"(\w+), submission", words(staff.get("/staff/exercises/add/findings/data-race"))) == ["stuck"]


def test_work_that_waits_is_neither_a_failure_nor_stuck(course, staff):
    passed, reviewed, retrying, queued = people(course, "passed", "reviewed", "retrying", "queued")
    builders.exercise_rules(course, attempts=2)
    sent(course, passed, scoring(100))
    sent(course, reviewed, UNSCORED)
    sent(course, retrying, scoring(10))
    submission(course, retrying)
    submission(course, queued)
    page = words(staff.get("/staff/exercises/add"))
    assert "Pass rate50% of 2 with a result" in page
    assert "Stuck 0" in page
    builders.finish_next(course, scoring(10))
    assert "Stuck 1" in words(staff.get("/staff/exercises/add"))


def test_the_histogram_and_the_median_hold_the_gradebooks_zeros(course, staff):
    passed, reviewed, extended, *_ = people(course, "passed", "reviewed", "extended", "missed", "absent")
    graded(course, passed, scoring(100), now=clock.now() - 2 * DAY)
    graded(course, reviewed, UNSCORED, now=clock.now() - 2 * DAY)
    for slug in ("add", "vecadd"):
        builders.exercise_rules(course, slug, closes=clock.now() - DAY)
    builders.extension(course, extended, clock.now() + DAY)
    page = staff.get("/staff/exercises/add")
    assert "points. 0 to 10%: 2. 90 to 100%: 1." in page.text
    assert "Median grade0 of 100" in words(page)
    assert "points. 0 to 10%: 5." in staff.get("/staff/exercises/vecadd").text


def test_a_team_is_stuck_while_it_has_a_member_who_used_every_attempt_in_another(course, staff):
    ann, bob, cy = people(course, "ann", "bob", "cy")
    builders.exercise_rules(course, attempts=2, team_size=2)
    teams.put(course, ann, bob)
    sent(course, ann, scoring(10), scoring(20))
    sent(course, cy, scoring(10))
    teams.put(course, cy, name="Other")

    def stuck():
        assert_figures_are_right(course, clock.now())
        return sorted(re.findall(r"(\w+) last of", words(staff.get("/staff/exercises/add"))))

    assert stuck() == ["ann", "bob"]
    teams.put(course, bob, name="Other")
    assert (stuck(), teams.progress(course, cy).attempts_left) == (["ann", "bob", "cy"], 0)
    teams.take_out(course, bob)
    assert (stuck(), teams.progress(course, cy).attempts_left) == (["ann", "bob"], 1)
