"""The rules, where they meet submissions in the database."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import BytesIO

import pytest

from grader import clock
from grader.errors import Forbidden
from grader.grades.standing import standing
from grader.regrades import service
from grader.submissions.intake import RATE_LIMIT
from tests.support import builders
from tests.support.builders import NOON, SOURCE, exercise_rules, finish_next, graded, report, submission, text_area
from worker.exercise.revision import find

DAY = timedelta(days=1)


def progress(course, account):
    with course.database.reading() as session:
        return standing(session, account, NOON).exercises["add"]


def ending(verdict):
    return report(verdict=verdict, score={"passed": 100, "failed": 30, "compile-error": 0}.get(verdict))


def regrade(course, verdicts):
    regrade_id = builders.regraded(course, map(ending, verdicts))
    with course.database.writing() as session:
        service.apply(session, builders.BY_STAFF, regrade_id, never_lower=False)
    return regrade_id


@pytest.mark.parametrize(
    ("verdict", "left"), [("passed", 0), ("failed", 0), ("needs-review", 0), ("compile-error", 1), ("error", 1)]
)
def test_waiting_work_holds_an_attempt_and_the_verdict_keeps_or_refunds_it(course, ann, verdict, left):
    exercise_rules(course, attempts=1)
    submission(course, ann)
    with pytest.raises(Forbidden, match=r"your one attempt.*still being graded"):
        submission(course, ann)
    finish_next(course, ending(verdict))
    assert progress(course, ann).attempts_left == left
    assert (progress(course, ann).obstacle is None) == bool(left)


def test_a_regrade_never_takes_an_attempt_away(course, ann):
    exercise_rules(course, attempts=2)
    for verdict in ("error", "failed"):
        graded(course, ann, ending(verdict))
    regrade(course, ["passed", "failed"])
    assert (progress(course, ann).attempts_left, progress(course, ann).grade.points) == (1, 100)
    refunding = regrade(course, ["passed", "compile-error"])
    assert progress(course, ann).attempts_left == 2
    with course.database.writing() as session:
        service.undo(session, builders.BY_STAFF, refunding)
    assert progress(course, ann).attempts_left == 2


def test_uploads_that_race_do_not_pass_the_limit_and_every_receipt_has_its_bytes(course):
    exercise_rules(course, attempts=3)
    accounts = [builders.person(course, f"s{number}") for number in range(4)]

    def send(number):
        account, source = accounts[number // 10], SOURCE + b"// %d" % number
        try:
            return account, submission(course, account, source), source
        except Forbidden:
            return None

    with ThreadPoolExecutor(10) as pool:
        receipts = list(filter(None, pool.map(send, range(40))))
    assert [len(progress(course, account).receipts) for account in accounts] == [3] * 4
    assert len({number for _, number, _ in receipts}) == 12
    with course.database.reading() as session:
        assert all(builders.source_of(session, account, number) == source for account, number, source in receipts)


def test_practice_costs_nothing_and_outlasts_every_limit(course, ann):
    exercise_rules(course, attempts=1, closes=NOON)
    for _ in range(RATE_LIMIT):
        graded(course, ann, report(score=None, practice=True), practice=True)
    assert (progress(course, ann).attempts_left, progress(course, ann).grade.undecided) == (1, ())
    assert submission(course, ann)
    assert submission(course, ann, now=NOON + DAY, practice=True)


def test_an_extension_opens_a_closed_exercise_to_one_student(course, ann, ta):
    exercise_rules(course, due=NOON, closes=NOON)
    builders.extension(course, ann, NOON + DAY)
    graded(course, ann, report(), now=NOON + DAY)
    assert progress(course, ann).grade.counted.days_late == 0
    with pytest.raises(Forbidden, match="closed on Fri 1 Mar 2030, 12:00 UTC"):
        submission(course, builders.person(course, "bob"), now=NOON + DAY)
    assert submission(course, ta, now=NOON + 9 * DAY)


def test_lateness_is_by_receipt_and_a_moved_deadline_needs_no_regrade(course, ann):
    exercise_rules(course, due=NOON - 3 * DAY, late_penalty=10)
    graded(course, ann, report(), now=NOON - DAY)
    assert progress(course, ann).grade.points == 80
    exercise_rules(course, due=NOON - DAY)
    assert progress(course, ann).grade.points == 100


def test_a_closed_exercise_refuses_the_form_and_the_api_and_keeps_the_text(course, client, ann):
    exercise_rules(course, closes=clock.now() - DAY)
    page = builders.post_form(client, "/exercises/add", source="int mine;")
    assert (page.status_code, text_area(page)) == (403, "int mine;")
    data, headers = {"file": (BytesIO(SOURCE), "a.cu")}, builders.bearer(course, ann)
    answer = client.post("/api/v1/exercises/add/submissions", data=data, headers=headers)
    assert (answer.status_code, answer.json["message"][:23]) == (403, "This exercise closed on")
    assert progress(course, ann).receipts == []


def test_a_draft_leaves_no_trace_for_a_student_and_staff_can_try_it(course, client, sign_in, ann, ta):
    own, headers = graded(course, ann, report(), slug="saxpy-float4"), builders.bearer(course, ann)
    builders.post_form(client, f"/submissions/{own}/requests", page="/", message="why?")
    exercise_rules(course, "saxpy-float4", draft=True)
    for path in ("/", "/grades", "/exercises/nope", "/api/v1/exercises", "/api/v1/submissions", "/api/v1/exercises/no"):
        shown = client.get(path, headers=headers).text
        assert "saxpy-float4" not in shown
        assert find("saxpy-float4").settings.title not in shown
    for path in ("/exercises/saxpy-float4", f"/submissions/{own}", f"/exercises/add?from={own}"):
        assert client.get(path).status_code == 404
    assert client.get("/api/v1/submissions?exercise=saxpy-float4", headers=headers).status_code == 404
    for intent in ("submit", "run", "save"):
        form = {"page": "/", "source": "int x;", "intent": intent}
        assert builders.post_form(client, "/exercises/saxpy-float4", **form).status_code == 404
        assert builders.post_form(sign_in(ta), "/exercises/saxpy-float4", **form).status_code == 303


def test_before_it_opens_an_exercise_shows_only_its_title_and_time(course, client, ann):
    exercise_rules(course, "reduction", opens=clock.now() + DAY)
    headers = builders.bearer(course, ann)
    for path in ("/", "/api/v1/exercises"):
        shown = client.get(path, headers=headers).text
        assert "Sum an array" in shown
        assert "Threads cooperate" not in shown
    for answer in (
        client.get("/exercises/reduction"),
        client.get("/api/v1/exercises/reduction", headers=headers),
        builders.post_form(client, "/exercises/reduction", page="/", source="int x;", intent="run"),
    ):
        assert answer.status_code == 403
        assert "opens on" in answer.text
        assert "__global__" not in answer.text
