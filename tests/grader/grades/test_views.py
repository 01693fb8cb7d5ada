import re
from datetime import datetime

import pytest

from tests.support.builders import bearer, course_rules, exercise_rules, graded, report, submission, words

at = datetime.fromisoformat


def test_every_page_and_the_api_agree_on_lateness_across_a_23_hour_day(course, client, ann):
    course_rules(course, time_zone="America/New_York", grace_days=1)
    exercise_rules(course, due=at("2030-03-09T23:59-05:00"), late_penalty=12.5)
    number = graded(course, ann, report(score=90), now=at("2030-03-11T00:10-04:00"))
    for path in ("/grades", "/exercises/add", f"/submissions/{number}"):
        page = words(client.get(path))
        assert set(re.findall(r"(\d+) days? late", page)) == {"2"}
        assert "Mon 11 Mar 2030, 00:10:00 EDT" in page
    for path in ("/", "/grades", "/exercises/add"):
        assert "78.75 / 100" in words(client.get(path))
    working = words(client.get("/grades"))
    for part in ("the best after any penalty 90", "1 grace day spent", "1 day at 12.5%", "11.25", "0 of 1 left"):
        assert part in working
    headers = bearer(course, ann)
    assert client.get("/api/v1/submissions", headers=headers).json[0]["days_late"] == 2
    grade = client.get("/api/v1/exercises/add", headers=headers).json["grade"]
    assert grade == {"points": 78.75, "max_points": 100, "submission": number, "provisional": False}


@pytest.mark.parametrize(
    ("verdict", "told"),
    [(None, "still being graded"), ("error", "no fault of the code"), ("needs-review", "staff to judge")],
)
def test_work_without_a_score_is_no_zero_even_beside_one(course, client, ann, verdict, told):
    graded(course, ann, report(verdict="failed", score=0))
    submission(course, ann) if verdict is None else graded(course, ann, report(verdict=verdict, score=None))
    assert told in words(client.get("/grades"))
    for path in ("/", "/grades"):
        assert not re.search(r"\b0 (/|of) \d", words(client.get(path)))
    grade = client.get("/api/v1/exercises/add", headers=bearer(course, ann)).json["grade"]
    assert (grade["points"], grade["provisional"]) == (None, True)


def test_the_total_counts_a_missed_exercise_but_not_one_that_waits_for_us(course, client, ann):
    graded(course, ann, report(score=90))
    graded(course, ann, report(verdict="error", score=None), slug="vecadd")
    for slug in ("vecadd", "reduction"):
        exercise_rules(course, slug, closes=at("2020-01-01T00:00Z"))
    assert "90 of 200, in 2 exercises" in words(client.get("/grades"))
