"""`warpgrade serve` and `recorder`."""

import logging
import shutil
import socket
from contextlib import ExitStack, closing

import click

from grader import clock, processes
from grader.cli import chosen_course
from grader.cli.worker import default_slots, ready_environments
from grader.course import DEFAULT_PORT, Installation, open_installation
from grader.dashboard import refresh
from grader.delivery.local import LocalPool
from grader.delivery.recorder import Recorder
from grader.demo import DemoLogin, set_up_demo
from grader.errors import InstallationError
from grader.lti.outbox import sender
from grader.portal import server
from grader.settings import CourseSettings
from grader.storage.home import DataFolder
from grader.storage.space import LEAST_BYTES
from worker.model.errors import WarpgradeError
from worker.queue.broker import Broker
from worker.service.environment import WorkerEnvironment, cards_of

log = logging.getLogger(__name__)

_START_BYTES = 1 << 20


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 takes any free port."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--demo", is_flag=True, help="Make a login for each role and, in an unused course, a sample class.")
def serve(port: int, host: str, demo: bool) -> None:
    """Run the portal. Without WARPGRADE_REDIS_URL it also grades."""
    settings = CourseSettings()
    processes.start_logging()
    with server.listen(host, port) as listener:
        environments = [] if settings.redis_url else ready_environments(settings, always_test=False)
        with open_installation(settings) as installation:
            _check_room(installation.home)
            installation.home.remember_address(server.address(listener))
            logins = set_up_demo(installation.course(chosen_course()).database, clock.now()) if demo else []
            _announce(installation, environments, logins)
            if environments:
                _serve_and_grade(installation, listener, environments)
                return
        server.serve_portal(settings, listener)


def _check_room(home: DataFolder) -> None:
    """A portal that can store nothing would fail each student in turn."""
    free = shutil.disk_usage(home.path).free
    if free < _START_BYTES:
        raise home.full()
    if free < LEAST_BYTES:
        log.warning("The disk that holds %s has only %d MiB free.", home.path, free >> 20)


def _serve_and_grade(
    installation: Installation, listener: socket.socket, environments: list[WorkerEnvironment]
) -> None:
    stopping = processes.stop_on_signal()
    slots = default_slots(environments)
    if installation.settings.require_gpu and not cards_of(environments):
        log.warning("WARPGRADE_REQUIRE_GPU is set and this machine has no GPU. Submissions will be stored, and wait.")
        slots = 0
    with ExitStack() as stack:
        portal = processes.SPAWN.Process(target=_serve_portal, args=(installation.settings, listener))
        portal.start()
        stack.callback(processes.end, portal, timeout=server.GRACE_SECONDS + 1)
        listener.close()
        pool = stack.enter_context(closing(LocalPool(installation.database, environments, slots)))
        stack.enter_context(sender.running(installation.database))
        stack.enter_context(refresh.keeping_up(installation.database))
        pool.run(lambda: stopping() or not portal.is_alive())
        if not stopping():
            raise InstallationError("The web server stopped. Queued work will be graded at the next start.")


def _serve_portal(settings: CourseSettings, listener: socket.socket) -> None:
    processes.begin_child()
    try:
        server.serve_portal(settings, listener)
    except WarpgradeError as error:
        raise SystemExit(str(error)) from None


def _announce(installation: Installation, environments: list[WorkerEnvironment], logins: list[DemoLogin]) -> None:
    if not environments:
        grading = "through Redis; `warpgrade recorder` and `warpgrade worker` must run too"
    else:
        cards = cards_of(environments)
        grading = f"here, on the simulator and {cards}" if cards else "here, on the simulator (no GPU)"
    lines = [f"Warpgrade is at {installation.url}", f"Data: {installation.home.path}", f"Grading: {grading}"]
    if logins:
        lines += ["", "Demo logins, with new passwords at every start:"]
        lines += [f"  {each.login:<12}{each.password or '(a real account, left as it is)'}" for each in logins]
    click.echo("\n".join(lines))


@click.command()
def recorder() -> None:
    """Send queued work to the workers, store their reports, and return grades to the LMS."""
    settings = CourseSettings()
    processes.start_logging()
    with (
        closing(Broker(settings.redis_url)) as broker,
        open_installation(settings) as installation,
        sender.running(installation.database),
        refresh.keeping_up(installation.database),
    ):
        Recorder(installation.database, broker, require_gpu=settings.require_gpu).run(processes.stop_on_signal())
