"""A course in the middle of its term, with work of every kind. A running server grades it."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from grader import appeals, clock, comments, demo
from grader.accounts.models import Role
from grader.audit import Actor
from grader.delivery import leases
from grader.exercises import catalogue
from grader.grades import manual
from grader.rules.times import END_OF_DAY
from grader.submissions import history
from grader.submissions.models import Submission
from tests.support import builders
from tests.support.builders import exercise_file
from tests.support.graded_course import make_graded
from tests.support.grading import runner_for
from tests.support.servers import eventually
from worker.exercise.revision import Revision, find
from worker.queue.messages import Done

ZONE = "America/New_York"
PATCHY = """#include <cstdio>
__global__ void vecadd(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) printf("<b>n = %d</b>, a[0] = %f\\n", n, a[0]);
    if (i < n && threadIdx.x < 100) c[i] = threadIdx.x / 8 == 3 ? a[i] : a[i] + b[i];
}
"""
COUNTER = """__global__ void add(int *a, int *b, int *c)
{
    unsigned events;
    asm volatile("mov.u32 %0, %%pm0;" : "=r"(events));
    *c = *a + *b;
}
"""


def fill(stack):
    """Makes the accounts `student` and `ta`, and returns the ids of the student's work by what each shows."""
    student, ta = stack.add_person("student"), stack.add_person("ta", Role.TA)
    now, zone = clock.now(), ZoneInfo(ZONE)

    def night(days):
        return datetime.combine(now.astimezone(zone).date() + timedelta(days=days), END_OF_DAY, zone)

    with stack.course() as course:
        make_graded(course)
        builders.course_rules(course, time_zone=ZONE, grace_days=2)
        for slug, days in (("add", -21), ("vecadd", -14), ("reduction", -5), ("sync-correctness", 2)):
            builders.exercise_rules(course, slug, due=night(days), closes=night(days + 7), late_penalty=10, attempts=5)
        builders.extension(course, student, night(4), "sync-correctness")

        def send(slug, days, source, **options):
            text = exercise_file(slug, source) if source.endswith(".cu") else source
            when = night(days) - timedelta(hours=3, seconds=len(text))
            return builders.submission(course, student, text.encode(), slug=slug, now=when, **options)

        sent = {
            "compile-error": send("add", -23, "__global__ void add(int *a, int *b, int *c)\n{\n    *c = *a + *b\n}\n"),
            "needs-review": send("add", -22, COUNTER),
            "wrong-output": send("vecadd", -15, PATCHY, filename="my vecadd.cu"),
            "race": send("reduction", -6, "mistakes/no-barrier-between-steps.cu", filename="reduce.cu"),
            "blocks-race": send("reduction", -5, "mistakes/plain-add-to-total.cu"),
            "barrier": send("reduction", -4, "mistakes/barrier-in-branch.cu"),
            "passed": send("reduction", -2, "solution.cu"),
            "sectors": send("transpose", -2, "mistakes/straight-across.cu"),
            "banks": send("transpose", -1, "mistakes/no-padding.cu"),
            "run": send("sync-correctness", -1, "starter.cu", practice=True),
            "host": send("vecadd-host", -1, "mistakes/copy-back-swapped.cu"),
        }

        def is_graded():
            with course.database.reading() as session:
                return all(history.receipt(session, student, number).verdict for number in sent.values())

        eventually(is_graded, "the sample work to be graded", seconds=300)
        builders.bearer(course, student)
        with course.database.writing() as session:
            graded = session.get_one(Submission, sent["banks"]).current_run
            graded.report = graded.report.model_copy(update={"timing": builders.timing()})
            manual.override(session, Actor("ta", night(-14)), student, "vecadd", 35, "The index is right.")
            comments.write(session, ta, sent["wrong-output"], 6, "Why 100? Blocks can be larger.", night(-12))
            appeals.ask(session, student, sent["wrong-output"], "It gives the right answer on my laptop.", night(-13))
            appeals.answer(session, ta, sent["wrong-output"], 1, "Try blocks of more than 100 threads.", night(-12))
            appeals.ask(session, student, sent["needs-review"], "May we read the performance counters?", night(-11))
    return sent


def graded_demo(stack):
    """The demo's class, with a deadline and a regrade, whose id is returned. Equal jobs are graded once."""
    reports = {}

    def work_off(course):
        for delivery in leases.claim(course.database, 1000, clock.now()):
            job = delivery.job
            if (key := (job.sources.main, job.revision.hash)) not in reports:
                reports[key] = runner_for().grade(job)
            leases.record(course.database, [Done(lease=delivery.lease, report=reports[key])], clock.now())

    with stack.course() as course:
        with course.database.writing() as session:
            demo.fill(session, clock.now())
        work_off(course)
        builders.exercise_rules(course, "reduction", due=f"{clock.now() - timedelta(days=6):%F}", late_penalty=10)
        settings = exercise_file("add", "exercise.toml") + "\n[rubric]\noutput = 80\nsafety = 20\n"
        with course.database.writing() as session:
            reweighed = Revision(slug="add", files=find("add").files | {"exercise.toml": settings})
            catalogue.publish(session, reweighed, clock.now())
        regrade_id = builders.regraded(course, reason="Right outputs now earn more.")
        work_off(course)
    return regrade_id
