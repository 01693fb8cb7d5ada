import io
import re
import zipfile
from datetime import timedelta

from grader import clock
from grader.delivery import leases
from grader.delivery.status import WorkerRegistry
from grader.portal.staff import PAGE_SIZE
from tests.support import builders
from tests.support.builders import NOON, account_of, enrol, failing_report, graded, report, scoring, submission, words
from tests.support.html_forms import form_in
from worker.exercise.revision import built_in
from worker.queue.messages import Hello, Started

DAY = timedelta(days=1)


def test_an_exercises_figures_count_enrolled_students_as_they_stand_now(course, staff, ta):
    enrol(course, "login\nfixed\nracy\nstuck\nwaiting\nidle\ndropped\n")
    fixed, racy, stuck, waiting, dropped = (
        account_of(course, n) for n in ("fixed", "racy", "stuck", "waiting", "dropped")
    )
    for account in (fixed, racy, stuck, stuck, stuck, dropped, ta):
        graded(course, account, failing_report(), b"\n\nracy<b>;\n", now=NOON - DAY)
    graded(course, fixed, scoring(100))
    graded(course, racy, report(score=None), practice=True)
    submission(course, waiting)
    submission(course, racy)
    enrol(course, "login\nfixed\nracy\nstuck\nwaiting\nidle\n")
    answer = staff.get("/staff/exercises/add")
    for part in (
        "Submitted4 of 5",
        "Pass rate33%",
        "Median grade12.5",
        "data-race 2 students Stuck 1",
        "stuck last of 3",
    ):
        assert part in words(answer)
    assert re.search(r"Not started 1 .* idle Extensions", words(answer))
    assert "10 to 20%: 2. 90 to 100%: 1." in answer.text
    assert "2030-02-28: 5. 2030-03-01: 3." in answer.text
    sharing = words(staff.get("/staff/exercises/add/findings/data-race"))
    assert re.findall(r"(\w+), submission (\d+)", sharing) == [("racy", "2"), ("stuck", "5")]
    assert "racy<b>;" in sharing
    assert re.search(r"Add two integers No deadline 4 33% 12.5 .* 1 data-race 2 students", words(staff.get("/staff")))


def test_the_gradebook_searches_filters_and_pages(course, staff):
    rows = "".join(f"s{number:03},Student,A\n" for number in range(PAGE_SIZE + 1))
    enrol(course, f"login,name,section\n{rows}emile,Émile 100%,B\n")

    def logins(query):
        return re.findall(r'<span class="aside">(\w+)</span></th>', staff.get(f"/staff/gradebook?{query}").text)

    assert len(logins("")) == PAGE_SIZE
    assert logins("page=2") == logins("page=99") == ["s049", "s050"]
    assert logins("q=éMILE") == logins("q=%25") == logins("section=B") == ["emile"]
    assert logins("q=%00") == logins("section=B&q=student") == logins("dropped=on") == []
    assert "section=A&amp;page=2" in staff.get("/staff/gradebook?section=A").text


def test_exports_hold_the_grades_that_students_see(course, staff):
    enrol(course, "login\nlate\nmissed\nreviewed\n")
    builders.exercise_rules(course, due=clock.now() - 3 * DAY, closes=clock.now() - DAY, late_penalty=10)
    builders.exercise_rules(course, "reduction", draft=True)
    sent = clock.now() - 2.5 * DAY
    best = "// best\r\n".encode("utf-16")
    graded(course, account_of(course, "late"), scoring(100), best, now=sent)
    graded(course, account_of(course, "late"), scoring(30), now=sent)
    graded(course, account_of(course, "reviewed"), report(verdict="needs-review", score=None), b"odd;", now=sent)
    others = [each.slug for each in built_in() if each.slug not in ("add", "reduction")]
    blanks = "," * len(others)
    assert staff.get("/staff/grades/csv.csv").text.splitlines() == [
        f"login,name,email,section,student_id,add,{','.join(others)},total",
        f"late,,,,,90{blanks},90",
        f"missed,,,,,0{blanks},0",
        f"reviewed,,,,,{blanks},",
    ]
    assert "3 students would be left out" in staff.get("/staff/grades/moodle.csv").text
    unknown = staff.get("/staff/grades/excel.csv")
    assert (unknown.status_code, "csv, canvas, moodle" in unknown.text) == (404, True)
    with zipfile.ZipFile(io.BytesIO(staff.get("/staff/exercises/add/sources.zip").data)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            "add/late.cu": best,
            "add/reviewed.cu": b"odd;",
        }


def test_the_queue_shows_its_depth_its_oldest_wait_and_each_worker(course, staff, ann, monkeypatch):
    now = clock.now()
    monkeypatch.setattr(clock, "now", lambda: now)
    graded(course, ann, scoring(30))
    for hours in (9, 5, 1):
        submission(course, ann, now=now - timedelta(hours=hours))
    builders.regraded(course, verdicts=["failed"])
    leases.record(course.database, [Started(lease=leases.claim(course.database, 1, now)[0].lease)], now)
    assert "No worker can take jobs" in staff.get("/staff").text
    register = WorkerRegistry(course.database)
    register.heard(Hello(worker="gone", slots=8, card=None), now - timedelta(minutes=10))
    register.heard(Hello(worker="node", slots=4, card="Test Card"), now)
    page = words(staff.get("/staff/queue"))
    for part in (
        "waiting2",
        "Oldest wait5 hours",
        "behind it1",
        "Running1 in 4 slots",
        "Silent 10 minutes ago",
        "Test Card4",
    ):
        assert part in page


def test_each_list_of_an_exercise_has_its_own_pages(course, staff):
    logins = [f"s{number:03}" for number in range(PAGE_SIZE + 2)]
    enrol(course, "login,section\n" + "".join(f"{each},A\n" for each in reversed(logins)))
    builders.exercise_rules(course, due=NOON)
    form = form_in(staff.get("/staff/exercises/add"), "/staff/exercises/add/extensions")
    form.send(staff, section="A", due="2030-03-04T12:00")

    def lists(page):
        return [re.findall(r"s\d{3}", each) for each in words(page).split("Not started")[1].split("Extensions")]

    assert lists(staff.get("/staff/exercises/add")) == [logins[:PAGE_SIZE], logins[:PAGE_SIZE]]
    second = staff.get("/staff/exercises/add?not-started=9")
    assert lists(second) == [logins[PAGE_SIZE:], logins[:PAGE_SIZE]]
    assert "add?not-started=9&amp;extensions=2#extensions" in second.text
    assert '"/staff/exercises/add?extensions=2#extensions"' in form.send(staff, message="nobody").text
    assert staff.get("/staff/exercises/add/findings/%00").status_code == 200
