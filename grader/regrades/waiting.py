"""Waiting for a regrade from the command line, which also does the grading if no server or worker is running."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from grader import clock
from grader.course import Course
from grader.delivery import status
from grader.delivery.local import LocalPool
from grader.errors import InstallationError
from grader.regrades import queries
from grader.regrades.queries import RegradeProgress
from grader.user_text import counted
from worker.service.environment import cores, open_environment

_PAUSE_SECONDS = 0.5


def wait_for(
    course: Course, regrade_id: int, show: Callable[[RegradeProgress, str], None], stopping: Callable[[], bool]
) -> bool:
    """False if it was stopped first. `show` gets the progress, and who is grading."""
    pool = None
    with ExitStack() as stack:
        while not stopping():
            with course.database.reading() as session:
                progress = queries.progress(session, regrade_id, clock.now())
                slots = status.queue(session, clock.now()).slots
            elsewhere = f"on {counted(slots, 'slot')}" if slots else "waiting for a worker"
            show(progress, "grading here" if pool else elsewhere)
            if progress.is_done:
                return True
            if not (pool or slots or course.settings.redis_url):
                pool = stack.enter_context(closing(_own_pool(course)))
            if pool:
                pool.run(_after(_PAUSE_SECONDS))
            else:
                time.sleep(_PAUSE_SECONDS)
    return False


def _after(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


def _own_pool(course: Course) -> LocalPool:
    environment = open_environment(course.settings)
    if course.settings.require_gpu and environment.card is None:
        raise InstallationError(
            f"WARPGRADE_REQUIRE_GPU is set, but {environment.no_card_because}. "
            "The regrade waits for a machine with a GPU."
        )
    return LocalPool(course.installation.database, [environment], cores())
