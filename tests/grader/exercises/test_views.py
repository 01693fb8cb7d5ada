from io import BytesIO

import pytest

from grader import clock
from grader.submissions import history
from grader.submissions.intake import RATE_LIMIT
from tests.support.builders import SOURCE, exercise_file, graded, post_form, report, source_of, submission, text_area
from worker.model.source import MAX_BYTES

PAGE = "/exercises/add"
TYPED = "\n// </textarea><b> &amp; é\nint x;\n"


def stored(course, account):
    with course.database.reading() as session:
        return [source_of(session, account, each.id) for each in history.attempts(session, account, "add")]


def test_the_list_shows_my_grades(course, client, ann, ta):
    graded(course, ann, report(verdict="failed", score=37))
    graded(course, ann, report(score=93))
    graded(course, ta, report(score=55))
    page = client.get("/").text
    assert "<b>93</b> / 100" in page
    assert page.count('class="score"') == 1
    assert "Not submitted" in page


def test_the_page_holds_the_starter_and_later_my_last_submission(course, client, ann):
    assert text_area(client.get(PAGE)) == exercise_file("add", "starter.cu")
    submission(course, ann)
    submission(course, ann, TYPED.encode("utf-16"))
    assert text_area(client.get(PAGE)) == TYPED


def test_pasted_text_is_stored_and_leads_to_its_receipt(course, client, ann):
    answer = post_form(client, PAGE, source=TYPED.replace("\n", "\r\n"), file=(BytesIO(), ""))
    assert "Queued" in client.get(answer.location).text
    assert stored(course, ann) == [TYPED.encode()]


def test_a_file_wins_over_the_text_and_is_stored_as_sent(course, client, ann):
    saved = b"\xef\xbb\xbf" + SOURCE.replace(b"\n", b"\r\n")
    answer = post_form(client, PAGE, source=TYPED, file=(BytesIO(saved), "my <kernel>.cu"))
    assert "my &lt;kernel&gt;.cu" in client.get(answer.location).text
    assert stored(course, ann) == [saved]


def test_pasted_text_at_the_limit_passes_though_the_browser_doubles_its_newlines(course, client, ann):
    assert post_form(client, PAGE, source="x" + "\r\n" * (MAX_BYTES - 1)).status_code == 303
    assert len(stored(course, ann)[0]) == MAX_BYTES


@pytest.mark.parametrize(
    ("text", "file", "status", "cause"),
    [
        pytest.param(" \n", None, 422, "empty", id="empty text"),
        pytest.param("x" * (MAX_BYTES + 1), None, 413, "256 KiB", id="long text"),
        pytest.param(TYPED, b"", 422, "empty", id="empty file"),
        pytest.param(TYPED, bytes(range(256)), 422, "binary", id="binary file"),
        pytest.param(TYPED, b"%PDF-1.7", 422, "a PDF", id="PDF"),
        pytest.param(TYPED, b"x" * 4 * MAX_BYTES, 413, "256 KiB", id="large file"),
    ],
)
def test_a_refusal_names_the_cause_and_keeps_the_text(course, client, ann, text, file, status, cause):
    answer = post_form(client, PAGE, source=text, **({} if file is None else {"file": (BytesIO(file), "k.cu")}))
    assert answer.status_code == status
    assert cause in answer.text.partition('role="alert"')[2].partition("</p>")[0]
    assert text_area(answer) == text
    assert stored(course, ann) == []


def test_the_rate_limit_keeps_the_text(course, client, ann):
    for _ in range(RATE_LIMIT):
        submission(course, ann, now=clock.now())
    answer = post_form(client, PAGE, source=TYPED)
    assert (answer.status_code, text_area(answer)) == (429, TYPED)
    assert "20 submissions a minute" in answer.text


@pytest.mark.parametrize("token", [{}, {"csrf_token": "stale"}])
def test_an_expired_form_submits_nothing_and_keeps_the_text(course, client, ann, token):
    answer = client.post(PAGE, data={"source": TYPED} | token)
    assert (answer.status_code, text_area(answer)) == (400, TYPED)
    assert "expired" in answer.text
    assert stored(course, ann) == []


def test_being_signed_out_keeps_the_text(stranger):
    answer = stranger.post(PAGE, data={"source": TYPED})
    assert (answer.status_code, text_area(answer)) == (403, TYPED)


@pytest.mark.parametrize("slug", ["nope", "a%00b"])
def test_an_unknown_exercise_names_the_known_ones(client, slug):
    answer = client.get(f"/exercises/{slug}")
    assert answer.status_code == 404
    assert "vecadd" in answer.text
