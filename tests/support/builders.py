"""Test data for the course."""

import re
from datetime import UTC, datetime
from html import unescape

from argon2 import PasswordHasher

from grader.accounts import passwords, people, tokens
from grader.accounts.models import Role
from grader.audit import Actor
from grader.delivery import leases
from grader.exercises import rulebook
from grader.grades.standing import standing
from grader.handins.files import HandIn, HandInFile
from grader.handins.selection import checked
from grader.lms.roster import read_roster
from grader.regrades import service
from grader.regrades.selection import read_selection
from grader.roster import enrolling
from grader.submissions import history, intake
from grader.submissions.models import Run
from worker.exercise.revision import Revision, find
from worker.model.findings import Code, Finding
from worker.model.report import CaseResult, Difference, Mismatch, Report, RubricLine
from worker.model.source import MAIN_FILE
from worker.model.timing import Timing
from worker.queue.messages import Done

NOON = datetime(2030, 3, 1, 12, tzinfo=UTC)
BY_STAFF = Actor("ta", NOON)
PASSWORD = "correct horse battery"
SOURCE = b"__global__ void add(int *a, int *b, int *c)\n{\n    *c = *a + *b;\n}\n"
ENDLESS = b"__global__ void add(int *a, int *b, int *c)\n{\n    while (*(volatile int *)a != 0) {}\n}\n"
QUICK_HASHER = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
_QUICK_HASH = QUICK_HASHER.hash(PASSWORD)  # A hash names its own cost.


def exercise_file(slug, name):
    return find(slug).files[name]


def slow_add(seconds):
    """The exercise `add`, with a harness that first waits."""
    revision = find("add")
    harness = f"import time\ntime.sleep({seconds})\n{revision.harness}"
    return Revision(slug="add", files=revision.files | {"harness.py": harness})


def scoring(points, **fields):
    return report(verdict="passed" if points == 100 else "failed", score=points, **fields)


def person(course, login="ann", role=Role.STUDENT):
    with course.database.writing() as session:
        return people.add(session, login, role, NOON)


def bearer(course, account):
    with course.database.writing() as session:
        return {"Authorization": f"Bearer {tokens.issue(session, account, NOON)}"}


def link(course, account, now=NOON):
    with course.database.writing() as session:
        return passwords.new_link(session, account.login, now)


def set_password(course, account, password=None):
    secret, hashed = link(course, account), _QUICK_HASH if password is None else passwords.hashed(password)
    with course.database.writing() as session:
        return passwords.use_link(session, secret, hashed, NOON)


def handin(source=SOURCE, filename=None, documents=None):
    """`source` is the bytes of one file, or of several by name."""
    files = source if isinstance(source, dict) else {MAIN_FILE: source}
    code = [HandInFile(name, filename if len(files) == 1 else name, data) for name, data in files.items()]
    reports = tuple(HandInFile(name, name, data) for name, data in (documents or {}).items())
    return HandIn(checked(code), reports, filename)


def submission(course, account, source=SOURCE, *, slug="add", now=NOON, filename=None, practice=False, documents=None):
    with course.database.writing() as session:
        return intake.submit(session, account, slug, handin(source, filename, documents), now, practice=practice)


def source_of(session, account, submission_id):
    """The bytes of its first file."""
    return history.code(session, account, submission_id).code[0].data


def course_rules(course, **changes):
    with course.database.writing() as session:
        rulebook.change_course(session, BY_STAFF, changes)


def exercise_rules(course, slug="add", **changes):
    with course.database.writing() as session:
        rulebook.change_exercise(session, BY_STAFF, slug, changes)


def extension(course, account, due, slug="add"):
    with course.database.writing() as session:
        rulebook.extend(session, BY_STAFF, slug, [account], due.isoformat())


def stored_run(course, run_id):
    with course.database.reading() as session:
        run = session.get_one(Run, run_id)
        session.refresh(run, ["report"])
        return run


def report(**fields):
    return Report(**{"exercise": "add", "revision": "r", "verdict": "passed", "score": 100, "max_score": 100} | fields)


def timing():
    """Made-up figures."""
    kernels = [{"name": "kernel", "registers": 22, "shared_bytes": 4096, "occupancy": 0.75}]
    own, reference = (
        {"milliseconds": times, "bytes_moved": 40_000_000, "copy_gb_per_second": 2000, "kernels": kernels}
        for times in ((0.05, 0.04, 0.09), (0.025, 0.026, 0.024))
    )
    return Timing(case="n=1", card="Test Card", own=own, reference=reference)


def failing_report():
    """One of everything that a page shows. Hidden data is the only text with `secret` in it."""

    def wrong_case(name, hidden, tag):
        first = (
            Difference(index="0", expected=f"{tag}-expected", received=f"{tag}-received"),
            Difference(index="1", expected="7", received=None),
        )
        strip = ((1, 1), (0, 0))
        return CaseResult(
            name=name,
            hidden=hidden,
            status="wrong",
            params={"n": f"{tag}-size"},
            engines=("sim", "gpu"),
            mismatches=(Mismatch(buffer="c", size=4099, wrong=1, unwritten=1, first=first, stride=4000, strip=strip),),
            printed=f"{tag}-printed <script>\0",
        )

    race = Finding(
        code=Code.DATA_RACE, line=3, related_lines=(1,), title="race on `v<b>`", message="a <i> b", hint="use `x & y`"
    )
    return report(
        verdict="failed",
        score=12.5,
        engines=("sim", "gpu"),
        card="Test Card",
        rubric=(RubricLine(name="Output", points=12.5, max_points=60, detail="2 of 9 cases"),),
        findings=(
            race,
            Finding(code=Code.WRONG_OUTPUT, title="the consequence", message="m", hint="beside the point", caused_by=0),
        ),
        cases=(wrong_case("n=4099", False, "open"), wrong_case("hidden case 1", True, "secret")),
    )


def finish_next(course, with_report):
    (delivery,) = leases.claim(course.database, 1, NOON)
    leases.record(course.database, [Done(lease=delivery.lease, report=with_report)], NOON)


def graded(course, account, with_report, source=SOURCE, **options):
    """A submission whose run has ended with `with_report`."""
    submission_id = submission(course, account, source, **options)
    finish_next(course, with_report)
    return submission_id


def regraded(course, reports=(), slug="add", reason=None, **selection):
    """A regrade whose runs, in the order of their submissions, have ended with `reports`."""
    with course.database.writing() as session:
        regrade_id = service.start(session, BY_STAFF, slug, read_selection(session, **selection), reason)
    for each in reports:
        finish_next(course, each)
    return regrade_id


def enrol(course, text, *, drop_missing=True):
    with course.database.writing() as session:
        return enrolling.enrol(session, BY_STAFF, read_roster(text.encode()), drop_missing=drop_missing)


def account_of(course, login):
    with course.database.reading() as session:
        return people.find(session, login)


def grade(course, account, slug="add"):
    with course.database.reading() as session:
        return standing(session, account, NOON).exercises[slug].grade


def words(page):
    """A page's text, as it reads."""
    return " ".join(unescape(re.sub(r"<[^>]*>", "", page.text)).split())


def post_form(client, path, *, page=None, headers=None, **fields):
    """Send a form as a browser does, with the token from its page."""
    token = re.search(r'name="csrf_token" value="([^"]+)"', client.get(page or path).text)[1]
    return client.post(path, data={"csrf_token": token} | fields, content_type="multipart/form-data", headers=headers)


def text_area(page):
    """What a browser would show in the page's text area."""
    return unescape(re.search(r"<textarea[^>]*>\n(.*?)</textarea>", page.text, re.DOTALL)[1])
