"""`warpgrade recorder`."""

from contextlib import closing

import click

from grader.course import open_course
from grader.delivery.recorder import Recorder
from grader.logs import start_logging
from grader.processes import stop_on_signal
from grader.settings import CourseSettings
from worker.queue.broker import Broker


@click.command()
def recorder() -> None:
    """Send queued work to the workers and store their reports."""
    settings = CourseSettings()
    start_logging()
    with closing(Broker(settings.redis_url)) as broker, open_course(settings) as course:
        Recorder(course.database, broker, require_gpu=settings.require_gpu).run(stop_on_signal())
