"""How the pages grow with the class: 400 students with 40,000 submissions, then ten times both.

Both courses stand at once. In a round, a page is fetched from the large one between fetches from the small one, so
that a machine that changes speed slows both alike. A page that grows just as the data does lies right on its bound,
where a clock cannot tell the two sides apart. So its work is counted too: Python's calls, and SQLite's steps.

Exits with 1 if a page's queries grow, if a paged view is past its bound in every round, or if counted work is.
"""

import cProfile
import itertools
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from sqlalchemy import Pool, event

from grader.course import open_course
from grader.portal.app import create_app
from grader.settings import CourseSettings
from tests.support import large_class
from tests.support.servers import postgres_server

SIZES = (400, 4000)
EACH = 100
BOUNDS = ((large_class.PAGED, 2, 9), (large_class.WHOLE_CLASS, 10, 3))
"""The pages, how many times as long they may take, and the rounds."""


def measure(fetch, path):
    with large_class.counting_queries() as statements:
        start = time.perf_counter()
        fetch(path)
        return 1000 * (time.perf_counter() - start), len(statements)


def work(fetch, path):
    """Calls of functions, and hundreds of steps of SQLite's machine."""
    steps = itertools.count()

    def watch(connection, *_):
        if isinstance(connection, sqlite3.Connection):
            connection.set_progress_handler(lambda: next(steps) < 0, 100)

    def unwatch(connection, *_):
        if isinstance(connection, sqlite3.Connection):
            connection.set_progress_handler(None, 0)

    event.listen(Pool, "checkout", watch)
    event.listen(Pool, "checkin", unwatch)
    with cProfile.Profile(builtins=False) as profile:
        fetch(path)
    event.remove(Pool, "checkout", watch)
    event.remove(Pool, "checkin", unwatch)
    return sum(entry.callcount for entry in profile.getstats()), max(1, next(steps))


def one_round(small, large, path):
    """Milliseconds on each course, and the queries on each."""
    before = [measure(small, path) for _ in range(3)]
    long, queries = measure(large, path)
    after = [measure(small, path) for _ in range(3)]
    return statistics.mean(each for each, _ in before + after), long, after[-1][1], queries


def main(database="sqlite"):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        new_url = stack.enter_context(postgres_server()) if database == "postgresql" else lambda: None
        visitors, missed = [], 0
        for students in SIZES:
            settings = CourseSettings(home=folder / str(students), database_url=new_url(), oidc_issuer=None)
            course = stack.enter_context(open_course(settings))
            large_class.fill(course, students, EACH)
            visitors.append(large_class.visitor(create_app(course.installation), course))
        print(f"{database:<46}{'queries':>9}{'ms':>8}{'ms, 10x':>9}{'ratio':>7}{'range':>13}{'bound':>7}  calls, steps")
        for paths, bound, count in BOUNDS:
            for path in paths:
                rounds = [one_round(*visitors, path) for _ in range(count)]
                short, long, queries, more_queries = map(statistics.median, zip(*rounds, strict=True))
                ratios = sorted(large / small for small, large, *_ in rounds)
                grown = [more / few for few, more in zip(*(work(each, path) for each in visitors), strict=True)]
                is_slow = ratios[0] > bound if paths is large_class.PAGED else round(max(grown), 1) > bound
                is_missed = is_slow or more_queries > queries
                missed += is_missed
                spread = f"{statistics.median(ratios):>7.2f}{ratios[0]:>7.2f}{ratios[-1]:>6.2f}{bound:>7}"
                spread += "".join(f"{each:>7.2f}" for each in grown)
                print(
                    f"{path:<46}{queries:>5}{more_queries:>4}{short:>8.0f}{long:>9.0f}{spread}{'  missed' * is_missed}",
                    flush=True,
                )
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
