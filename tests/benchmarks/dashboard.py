"""How the pages grow with the class: 400 students with 40,000 submissions, then ten times both.

Three courses stand at once: a small one alone in its database, a large one, and beside that a twin of the small one.
In a round, a page is fetched from each in turn, so that a machine that changes speed slows all alike.

The exports grow just as the data does, which lies right on their bound, where a clock cannot tell the two sides apart.
So their work is counted: Python's calls, and SQLite's steps. That is slow, and needs --whole-class.

Exits with 1 if a page's queries grow, or if the median of its rounds or its counted work is past its bound.
"""

import argparse
import cProfile
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from grader import clock
from grader.course import open_course
from grader.delivery import leases
from grader.portal.app import create_app
from grader.settings import CourseSettings
from tests.support import builders, large_class
from tests.support.servers import postgres_server
from worker.queue.messages import Done

EACH = 100
ROUNDS = 5
TEN_TIMES, BESIDE, EXPORTS = 2, 1.25, 10
"""The bounds. The second leaves room for the clock's noise alone."""
_HEADINGS = f"{'queries':>9}{'ms':>7}{'ms, 10x':>9}{'ratio':>7}{'range':>12}{'ms, beside':>12}{'ratio':>7}"


class Visited:
    def __init__(self, course, students):
        large_class.fill(course, students, EACH)
        self.course, self.fetch = course, large_class.visitor(create_app(course.installation), course)
        self._turns = count()

    def milliseconds(self, path, write):
        write(self)
        start = time.perf_counter()
        self.fetch(path)
        return 1000 * (time.perf_counter() - start)

    def queries(self, path):
        with large_class.counting_queries() as statements:
            self.fetch(path)
        return len(statements)

    def work(self, path):
        with large_class.counting_steps() as steps, cProfile.Profile(builtins=False) as profile:
            self.fetch(path)
        calls = sum(entry.callcount for entry in profile.getstats())
        return calls - len(steps), max(1, len(steps))  # Counting a step is itself a call.

    def record_results(self, students):
        now, turn = clock.now(), next(self._turns)
        for number in range(students):
            account = builders.account_of(self.course, large_class.login(self.course, number))
            builders.submission(self.course, account, b"// %d" % turn, now=now)
        done = leases.claim(self.course.database, students, now)
        leases.record(self.course.database, [Done(lease=each.lease, report=builders.report()) for each in done], now)

    def change_a_rule(self):
        builders.exercise_rules(self.course, late_penalty=20 + next(self._turns))


def compare(courses, label, path, *, write=lambda _: None, rounds=ROUNDS, is_bounded=True, queries=("", "")):
    """Prints a line. Returns whether it missed a bound."""
    measured = [[each.milliseconds(path, write) for each in courses] for _ in range(rounds)]
    small, large, beside = zip(*measured, strict=True)
    growth, cost = (sorted(more / few for few, more in zip(small, each, strict=True)) for each in (large, beside))
    is_missed = is_bounded and (median(growth) > TEN_TIMES or median(cost) > BESIDE or queries[1] > queries[0])
    line = f"{label:<46}{queries[0]:>4}{queries[1]:>5}{median(small):>7.0f}{median(large):>9.0f}{median(growth):>7.2f}"
    line += f"{growth[0]:>6.2f}{growth[-1]:>6.2f}{median(beside):>12.0f}{median(cost):>7.2f}"
    print(line + "  missed" * is_missed, flush=True)
    return is_missed


def compare_work(small, large, path):
    calls, steps = (more / few for few, more in zip(small.work(path), large.work(path), strict=True))
    is_missed = round(max(calls, steps), 1) > EXPORTS
    print(f"{path:<46}{calls:>7.2f} times the calls{steps:>7.2f} times the steps{'  missed' * is_missed}", flush=True)
    return is_missed


def run(courses, is_whole_class):
    for each in courses:
        each.fetch("/staff/queue")  # The first page of a process compiles the templates.
    yield compare(courses, "/staff, with nothing stored yet", "/staff", rounds=1, is_bounded=False)
    for path in large_class.PAGED:
        yield compare(courses, path, path, queries=[each.queries(path) for each in courses])
    print("The first view after a write, with no server's thread to store the figures before it:")
    for path in large_class.PAGED[:2]:
        yield compare(courses, f"{path}, after one result", path, write=partial(Visited.record_results, students=1))
    many = partial(Visited.record_results, students=50)
    yield compare(courses, "/staff, after 50 students' results", "/staff", write=many, rounds=3)
    if not is_whole_class:
        return
    label = "/staff, after a changed rule"
    yield compare(courses, label, "/staff", write=Visited.change_a_rule, rounds=1, is_bounded=False)
    print("The pages that read the whole class:")
    for path in large_class.WHOLE_CLASS:
        yield compare(courses, path, path, rounds=1, is_bounded=False)
        yield compare_work(*courses[:2], path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("database", nargs="?", default="sqlite", choices=("sqlite", "postgresql"))
    parser.add_argument("--students", type=int, default=400, help="in the small course; at least 50")
    parser.add_argument("--whole-class", action="store_true", help="also a changed rule, the exports and a preview")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        new_url = stack.enter_context(postgres_server()) if options.database == "postgresql" else lambda: None
        small, large = (
            stack.enter_context(
                open_course(CourseSettings(home=folder / name, database_url=new_url(), oidc_issuer=None))
            )
            for name in ("small", "large")
        )
        courses = [Visited(small, options.students), Visited(large, 10 * options.students)]
        courses.append(Visited(large_class.another_course(large.installation, "twin"), options.students))
        print(f"{options.database:<46}{_HEADINGS}")
        return int(sum(run(courses, options.whole_class)) > 0)


if __name__ == "__main__":
    sys.exit(main())
