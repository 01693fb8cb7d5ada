"""One local grading process, which takes deliveries and gives events over a pipe."""

import logging
import signal
import sys
from contextlib import suppress
from datetime import datetime, timedelta
from multiprocessing.connection import Connection

from grader.processes import SPAWN, begin_child, end
from worker.grading import Examiner
from worker.queue.messages import Delivery, Done, Dropped, Hello, Lease, RunEvent, Timed, read_event
from worker.queue.priority import give_way
from worker.queue.task import LONGEST_JOB_SECONDS, work_on
from worker.station import Station

log = logging.getLogger(__name__)


class Slot:
    def __init__(self, station: Station) -> None:
        self._station = station
        self.lease: Lease | None = None
        self._deadline: datetime | None = None
        self._start()

    def give(self, delivery: Delivery, now: datetime) -> None:
        self.lease, self._deadline = delivery.lease, now + timedelta(seconds=LONGEST_JOB_SECONDS)
        # If the process has just died, `collect` finds that out.
        with suppress(OSError):
            self.pipe.send_bytes(delivery.model_dump_json().encode())

    def collect(self, now: datetime) -> list[RunEvent]:
        """What the process has said since the last call. One that is dead or stuck is replaced."""
        events: list[RunEvent] = []
        try:
            while self.pipe.poll():
                event = read_event(self.pipe.recv_bytes())
                if not isinstance(event, Hello):
                    events.append(event)
                if isinstance(event, Done | Timed | Dropped):
                    self.lease = self._deadline = None
        except (EOFError, OSError):
            return events + self._replace("The grading process died.")
        if self._deadline and now > self._deadline:
            return events + self._replace(f"Grading took over {LONGEST_JOB_SECONDS} s.")
        return events

    def close(self) -> None:
        end(self._process, patience=3)
        self._process.close()
        self.pipe.close()

    def _start(self) -> None:
        self.pipe, theirs = SPAWN.Pipe()
        self._process = SPAWN.Process(target=_grade_forever, args=(theirs, self._station), name="grading")
        self._process.start()
        theirs.close()

    def _replace(self, cause: str) -> list[RunEvent]:
        log.warning("%s Starting another process.", cause)
        lease, self.lease, self._deadline = self.lease, None, None
        self.close()
        self._start()
        return [Dropped(lease=lease, cause=cause)] if lease else []


def _grade_forever(pipe: Connection, station: Station) -> None:
    # Unwinding, where the default would die on the spot, lets grading remove its processes and files.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    begin_child()
    give_way()
    with Examiner(station) as examiner, suppress(EOFError, ConnectionError):
        while True:
            work_on(
                pipe.recv_bytes().decode(), examiner, lambda event: pipe.send_bytes(event.model_dump_json().encode())
            )
