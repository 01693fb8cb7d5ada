"""An exercise with a speed line and two lines that staff mark, and work sent to it."""

from pathlib import Path

from grader.delivery import leases
from grader.exercises import catalogue
from grader.marking import deductions, releasing, sheets
from tests.support import builders
from tests.support.builders import BY_STAFF, NOON
from worker.exercise.revision import SETTINGS_FILE, Revision, checked, find
from worker.judge.scoring import write_report
from worker.judge.speed import write_timing
from worker.model.report import CaseResult
from worker.model.timing import Compared, Measured
from worker.queue.messages import Timed

SPEED = """
[[rubric.speed]]
name = "Speed"
case = { signs = "++" }
points = [[1.2, 10], [2.0, 4]]
leaderboard = true
"""
MANUAL = """
[[rubric.manual]]
name = "Report"
points = 15
file = "report.pdf"
deductions = { "No plot" = 4, "No units" = 1.5 }

[[rubric.manual]]
name = "Style"
points = 5
"""


def pdf(words="Our results"):
    """One page, with these words on it."""
    drawn = f"BT /F1 28 Tf 60 700 Td ({words}) Tj ET"
    objects = (
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources <</Font <</F1 5 0 R>> >> >>",
        f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    )
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF\n".encode()


def revision(lines=MANUAL, slug="lab", **files):
    """`add`, which has 100 points, with more lines."""
    add = find("add").files
    return checked(Revision(slug=slug, files=add | {SETTINGS_FILE: add[SETTINGS_FILE] + lines} | files), Path(slug))


def publish(course, lines=MANUAL, slug="lab", **files):
    with course.database.writing() as session:
        catalogue.publish(session, revision(lines, slug, **files), NOON)


def report(course, right=2, slug="lab"):
    """As a worker writes it. Of two cases, both right earn 100 and one earns 30."""
    with course.database.reading() as session:
        current = catalogue.current(session, slug)
    cases = [CaseResult(name=str(n), hidden=False, status="right" if n < right else "wrong") for n in range(2)]
    return write_report(current, (), cases, ())


def send(course, account, right=2, *, documents=None, slug="lab", **options):
    """With a report, unless other documents are given."""
    documents = {"report.pdf": pdf()} if documents is None else documents
    return builders.graded(course, account, report(course, right, slug), slug=slug, documents=documents, **options)


def mark(course, staff, number, *ticked, slug="lab", **style):
    """`ticked` are the texts of deductions from Report, and the rest is entered under Style."""
    with course.database.writing() as session:
        sheet = sheets.lock(session, staff, slug, number)
        keys = [deductions.key(each) for each in sheet.lines[0].offered if each.text in ticked]
        sheets.save(session, BY_STAFF, sheet, {"Report": sheets.Choices(keys), "Style": sheets.Choices(**style)})


def release(course, slug="lab"):
    with course.database.writing() as session:
        releasing.release(session, BY_STAFF, slug)


def time_next(course, outcome, now=NOON):
    """Answers the next timing with a ratio, or with why there is none. Returns its job."""
    (delivery,) = leases.claim_timing(course.database, 1, now)
    if not isinstance(outcome, Compared):
        own, reference = (
            Measured(milliseconds=(each,), bytes_moved=12, copy_gb_per_second=2000, kernels=()) for each in (outcome, 1)
        )
        outcome = Compared(own=own, reference=reference)
    timing = write_timing(delivery.job.revision.settings, "Test Card", {0: outcome})
    leases.record(course.database, [Timed(lease=delivery.lease, timing=timing)], now)
    return delivery.job
