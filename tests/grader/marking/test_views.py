"""The queue and the marking page, as two TAs use them at once; and how documents are served."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from grader.accounts.models import Role
from grader.audit import Actor
from grader.dashboard.refresh import refresh
from grader.marking import queue
from tests.support import builders, lab, large_class
from tests.support.builders import NOON
from tests.support.html_forms import form_in

HOME = "/staff/marking/lab"
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.fixture(autouse=True)
def _three_to_mark(course, ann):
    lab.publish(course)
    for student in (ann, builders.person(course, "bob"), builders.person(course, "cy")):
        lab.send(course, student)


@pytest.fixture
def other(course, sign_in):
    return sign_in(builders.person(course, "other", Role.TA))


def take_next(browser):
    return form_in(browser.get(HOME), f"{HOME}/next").send(browser).location


def sheet(browser, number):
    return form_in(browser.get(f"{HOME}/{number}"), f"{HOME}/{number}")


@on_sqlite
def test_each_ta_gets_other_work_and_keeps_their_own(staff, other):
    assert [take_next(staff), take_next(other), take_next(staff)] == [f"{HOME}/1", f"{HOME}/2", f"{HOME}/1"]
    assert "ta is marking this" in other.get(f"{HOME}/1").text
    assert sheet(staff, 1).send(staff).location == f"{HOME}/3"
    last = sheet(staff, 3).send(staff)
    assert "Somebody is marking each of the others" in staff.get(last.location).text


@on_sqlite
def test_skipping_gives_the_work_back_and_goes_round(staff, other):
    take_next(staff)
    assert sheet(staff, 1).send(staff, skip="").location == f"{HOME}/2"
    assert sheet(staff, 2).send(staff, skip="").location == f"{HOME}/3"
    assert sheet(staff, 3).send(staff, skip="").location == f"{HOME}/1"
    assert take_next(other) == f"{HOME}/2"


def test_of_several_who_ask_at_once_no_two_get_the_same(course):
    start = Barrier(4)

    def take(login):
        start.wait()
        with course.database.writing() as session:
            return queue.take_next(session, Actor(login, NOON), "lab", [1, 2, 3]) or 0

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(take, "abcd")) == [0, 1, 2, 3]


@on_sqlite
def test_a_claim_runs_out(course):
    with course.database.writing() as session:
        moments = (NOON, NOON + queue.CLAIM_LASTS, NOON + 2 * queue.CLAIM_LASTS)
        taken = [queue.take_next(session, Actor(by, at), "lab", [1]) for by, at in zip("abc", moments, strict=True)]
    assert taken == [1, None, 1]


@on_sqlite
def test_a_new_deduction_is_offered_to_everyone_and_spoils_no_open_page(staff, other):
    opened = sheet(other, 2)
    sheet(staff, 1).send(staff, **{"new-text-0": " No  <i>axes</i> ", "new-points-0": "2,5"})
    assert opened.send(other).status_code == 303
    assert "2.5 No <i>axes</i>" in builders.words(other.get(f"{HOME}/3"))


@on_sqlite
@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"new-text-0": "No plot", "new-points-0": "3"}, "has that deduction already"),
        ({"new-text-0": "Short"}, "more than 0 and at most 15"),
        ({"new-points-0": "2"}, "text is empty"),
        ({"new-text-0": "x" * 501, "new-points-0": "2"}, "at most 500 characters"),
        ({"new-text-0": "Short", "new-points-0": "nan"}, "more than 0 and at most 15"),
        ({"other-1": "6", "message-1": "Bad."}, "from 0 to 5"),
        ({"other-1": "inf", "message-1": "Bad."}, "from 0 to 5"),
        ({"other-1": "2"}, "why other points come off"),
        ({"deduction-0-abc": "on"}, "reworded or removed"),
    ],
)
@pytest.mark.exhaustive
def test_a_mistake_saves_nothing(course, staff, typed, words):
    assert words in form_in(sheet(staff, 1).send(staff, **typed), f"{HOME}/1").alert
    with course.database.reading() as session:
        assert queue.unmarked(session, "lab", NOON) == [1, 2, 3]


@on_sqlite
def test_the_marks_of_an_unchanged_report_are_filled_in(course, ann, ta, staff):
    lab.mark(course, ta, 1, "No plot", other=1, comment="Long lines.")
    same, changed = lab.send(course, ann), lab.send(course, ann, documents={"report.pdf": lab.pdf("New")})

    def filled(number):
        fields = sheet(staff, number).fields
        return [name[:11] for name in fields if name.startswith(("deduction", "other", "message")) and fields[name]]

    assert (filled(same), filled(changed)) == (["deduction-0"], [])


@on_sqlite
@pytest.mark.parametrize("path", [f"{HOME}/9", "/staff/marking/add", "/staff/marking/add/1", "/staff/marking/no"])
def test_what_has_nothing_to_mark_is_not_found(staff, path):
    assert staff.get(path).status_code == 404


@on_sqlite
def test_no_document_can_run_in_the_portals_origin(course, ann, client, staff):
    script = b"<script>alert(1)</script>"
    lab.publish(course, lab.MANUAL + 'file = "notes.md"\n')
    number = lab.send(course, ann, documents={"report.pdf": script + lab.pdf(), "notes.md": script})
    served = {
        name: client.get(f"/submissions/{number}/documents/{name}").headers
        for name in ("report.pdf", "report.pdf?view", "notes.md", "notes.md?view")
    }
    assert [(each["Content-Type"], each["Content-Disposition"].split(";")[0]) for each in served.values()] == [
        ("application/pdf", "attachment"),
        ("application/pdf", "inline"),
        *[("application/octet-stream", "attachment")] * 2,
    ]
    assert all(each["Content-Security-Policy"].startswith("sandbox;") for each in served.values())
    assert all(each["X-Content-Type-Options"] == "nosniff" for each in served.values())
    assert "&lt;script&gt;alert(1)" in staff.get(f"{HOME}/{number}").text


@on_sqlite
def test_no_page_makes_more_queries_for_a_larger_class(course, ta, staff):
    def queries():
        refresh(course.database)  # Or the first page would catch the stored figures up.
        counts = []
        for path in ("/staff/marking", HOME, f"{HOME}/1", f"{HOME}/marks.csv", "/staff/gradebook"):
            with large_class.counting_queries() as statements:
                assert staff.get(path).status_code == 200
            counts.append(len(statements))
        return counts

    lab.mark(course, ta, 2, "No plot")
    few = queries()
    for number in range(6):
        lab.mark(course, ta, lab.send(course, builders.person(course, f"s{number}")), "No plot")
    assert queries() == few
