"""How the pages grow with the class: 400 students with 40,000 submissions, then ten times both.

Both courses stand at once, and each page is fetched from them in turn. Exits with 1 if a bound is missed.
"""

import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from grader.course import open_course
from grader.portal.app import create_app
from grader.settings import CourseSettings
from tests.support import large_class
from tests.support.servers import postgres_server

SIZES = (400, 4000)
EACH = 100
BOUNDS = ((large_class.PAGED, 2, 15), (large_class.WHOLE_CLASS, 10, 3))
"""The pages, how many times as long they may take, and how often each is fetched."""


def measure(fetch, path):
    with large_class.counting_queries() as statements:
        start = time.perf_counter()
        fetch(path)
        return time.perf_counter() - start, len(statements)


def main(database="sqlite"):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        new_url = stack.enter_context(postgres_server()) if database == "postgresql" else lambda: None
        visitors, missed = [], 0
        for students in SIZES:
            settings = CourseSettings(home=folder / str(students), database_url=new_url(), oidc_issuer=None)
            course = stack.enter_context(open_course(settings))
            large_class.fill(course, students, EACH)
            visitors.append(large_class.visitor(create_app(course), course))
        print(f"{database:<46}{'queries':>9}{'ms':>8}{'ms, 10x':>9}{'ratio':>7}{'bound':>7}")
        for paths, bound, rounds in BOUNDS:
            for path in paths:
                small, large = zip(*([measure(fetch, path) for fetch in visitors] for _ in range(rounds)), strict=True)
                before, after = (1000 * statistics.median(seconds for seconds, _ in side) for side in (small, large))
                is_missed = after > bound * before or large[-1][1] > small[-1][1]
                missed += is_missed
                figures = (
                    f"{small[-1][1]:>5}{large[-1][1]:>4}{before:>8.0f}{after:>9.0f}{after / before:>7.2f}{bound:>7}"
                )
                print(f"{path:<46}{figures}{'  missed' * is_missed}", flush=True)
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
