"""The page, the commands and the metrics."""

import json

import pytest
from click.testing import CliRunner
from prometheus_client import generate_latest

from grader import audit, clock
from grader.cli import main
from grader.course import open_course
from grader.lti.models import Link
from grader.lti.outbox.sender import Sender
from grader.lti.outbox.status import OutboxMetrics
from grader.settings import CourseSettings
from tests.support import builders
from tests.support.builders import words
from tests.support.html_forms import form_in
from tests.support.tied_course import TiedCourse

pytestmark = pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)
PAGE = "/staff/lms/grades"


@pytest.fixture
def mixed(tied, ann):
    """Ann's grade is sent, Bo's refused, Cy's waits, and Di's has gone away."""
    bo, cy, di = map(tied.student, ("bo", "cy", "di"))
    tied.theirs.remove(tied.users["bo"])
    tied.cell("cy").is_locked = True
    for account, points in ((ann, 10), (bo, 20), (cy, 30), (di, 40)):
        tied.override(account, points)
    tied.send()
    tied.remove_override(di)
    return tied


@pytest.fixture
def command(settings):
    def run(*arguments, home=settings.home, url=settings.database_url):
        result = CliRunner().invoke(main, arguments, env={"WARPGRADE_HOME": str(home), "WARPGRADE_DATABASE_URL": url})
        assert result.exit_code == 0, result.output
        return result

    return run


def post(client, path, **fields):
    return builders.post_form(client, f"{PAGE}/{path}", page=PAGE, **fields)


def test_the_page_opens_on_the_refusals_and_gives_each_reason(mixed, staff):
    first = words(staff.get(PAGE))
    assert "Refused (1) Waiting (1) Withheld (1) Sent (2)" in first
    assert "answered 400: Incorrect score received" in first
    assert "answered 500" in words(staff.get(f"{PAGE}?state=waiting"))
    assert "no grade here any more" in words(staff.get(f"{PAGE}?state=withheld"))
    assert "Refused (0) Waiting (0) Withheld (0) Sent (1)" in words(staff.get(f"{PAGE}?q=ANN"))
    assert "Sent (0)" in words(staff.get(f"{PAGE}?exercise=vecadd&state=nonsense&page=9"))
    assert staff.get(f"{PAGE}?exercise=%00").status_code == 404


@pytest.mark.exhaustive
def test_what_the_lms_says_stays_text(tied, lms, ann, staff):
    lms.faults.next_before.append(lms.app.response_class('{"reason": "<script>no\\u0000</script>"}', 422))
    tied.change(Link, title="<b>Homework</b>")
    tied.override(ann, 10)
    tied.send()
    page = staff.get(PAGE).text
    assert "&lt;script&gt;no&lt;/script&gt;" in page
    assert "&lt;b&gt;Homework" in page


def test_a_ta_sends_the_unsent_again_and_two_tabs_send_one_score(mixed, staff):
    mixed.theirs.enrol(mixed.users["bo"])
    mixed.cell("cy").is_locked = False
    assert [post(staff, "again").status_code for _ in range(2)] == [303, 303]
    mixed.send()
    assert [mixed.arrived(each) for each in ("ann", "bo", "cy", "di")] == [[10], [20], [30], [40]]


@pytest.mark.exhaustive
@pytest.mark.parametrize("action", ["again", "again?everything=1", "2/add/again", "pause"])
def test_a_double_click_acts_once(course, mixed, instructor, action):
    with course.database.reading() as session:
        before = audit.newest_id(session)
    form = form_in(instructor.get(PAGE), f"{PAGE}/{action}")
    assert [form.send(instructor).status_code for _ in range(2)] == [303, 303]
    with course.database.reading() as session:
        assert audit.newest_id(session) == before + 1


@pytest.mark.exhaustive
def test_sending_again_never_sends_a_grade_that_is_outdated_or_gone(mixed, ann, instructor):
    mixed.override(ann, 11)
    post(instructor, "again", with_sent="on")
    mixed.send()
    assert (mixed.arrived(), mixed.arrived("di")) == ([10, 11], [40])


@pytest.mark.exhaustive
def test_only_an_instructor_sends_everything_again(mixed, ann, staff, instructor):
    assert post(staff, "again", with_sent="on").status_code == 403
    post(staff, f"{ann.id}/add/again")
    mixed.send()
    post(instructor, "again", with_sent="on", of="add")
    mixed.send()
    assert mixed.arrived() == [10, 10, 10]


@pytest.mark.exhaustive
def test_changes_wait_during_a_pause(tied, ann, instructor):
    post(instructor, "pause")
    tied.override(ann, 10)
    tied.send()
    assert tied.arrived() == []
    assert "Sending is paused" in words(instructor.get(PAGE))
    post(instructor, "resume")
    tied.send()
    assert tied.arrived() == [10]


@pytest.mark.exhaustive
def test_a_pause_holds_for_an_lms_course_that_is_tied_later(course, tied, lms, ann, instructor):
    post(instructor, "pause")
    other = TiedCourse(course, lms)
    other.link()
    other.override(other.join(ann), 10)
    other.send()
    assert other.counts() == {"waiting": 2}


@pytest.mark.exhaustive
def test_the_commands_list_and_send_again(mixed, command):
    assert command("grades", "lms", "list").stdout.startswith("1 refused, 1 waiting, 1 withheld, 2 sent.\n")
    listed = json.loads(command("grades", "lms", "list", "--json", "--all", "--student", "di").stdout)
    assert [(each["state"], each["points"], each["last_sent"]) for each in listed] == [
        ("withheld", None, 40),
        ("sent", 40, 40),
    ]
    mixed.theirs.enrol(mixed.users["bo"])
    assert "again: 1." in command("grades", "lms", "resend", "--student", "bo", "--exercise", "add").stdout
    mixed.send()
    assert mixed.arrived("bo") == [20]


@pytest.mark.exhaustive
def test_the_metrics_count_each_state(course, mixed, later):
    later(seconds=90)
    with course.installation.database.reading() as session:
        lines = generate_latest(OutboxMetrics(session, clock.now())).decode().splitlines()
    found = {name: float(value) for name, value in (line.split() for line in lines if not line.startswith("#"))}
    assert found.pop("warpgrade_lms_oldest_wait_seconds") >= 89
    assert found == {
        'warpgrade_lms_scores{state="refused"}': 1,
        'warpgrade_lms_scores{state="waiting"}': 1,
        'warpgrade_lms_scores{state="withheld"}': 1,
        'warpgrade_lms_scores{state="sent"}': 2,
        "warpgrade_lms_courses_failing": 0,
        "warpgrade_lms_courses_paused": 0,
        "warpgrade_lms_changes_unread": 0,
    }


def test_a_restored_backup_sends_nothing_until_it_is_resumed(tied, ann, command, tmp_path):
    tied.override(ann, 10)
    command("backup", str(tmp_path / "backup.zip"))
    tied.override(ann, 90)
    tied.send()
    copy = {"home": tmp_path / "copy", "url": None}
    assert "paused" in command("restore", str(tmp_path / "backup.zip"), **copy).output

    def send_from_the_copy():
        with open_course(CourseSettings(home=copy["home"], database_url=None)) as restored:
            Sender(restored.installation.database).send(tied.platform_id)

    asked = len(tied.lms.answers)
    send_from_the_copy()
    assert len(tied.lms.answers) == asked
    command("grades", "lms", "resume", **copy)
    send_from_the_copy()
    assert len(tied.lms.answers) > asked
