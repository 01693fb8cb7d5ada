"""Grades jobs in several processes. One that dies costs only the job that it had."""

import signal
import sys
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait

from grader.processes import SPAWN, begin_child, end
from worker.grading import Examiner, report_on
from worker.job import Job
from worker.judge.messages import Judged
from worker.report.model import Report
from worker.station import Station


class _Grader:
    def __init__(self, station: Station, simulate: bool) -> None:
        self.pipe, theirs = SPAWN.Pipe()
        self._process = SPAWN.Process(target=_grade_each, args=(theirs, station, simulate), name="grading")
        self._process.start()
        theirs.close()

    def close(self) -> None:
        end(self._process, patience=3)
        self._process.close()
        self.pipe.close()


def grade_all(
    jobs: Iterable[Job], station: Station, *, simulate: bool, processes: int
) -> Generator[tuple[Job, Report], None, None]:
    """In the order in which they finish. Closing the generator ends the processes."""
    with closing(examine_all(jobs, station, simulate=simulate, processes=processes)) as finished:
        for job, judged in finished:
            yield job, report_on(job, station, judged)


def examine_all(
    jobs: Iterable[Job], station: Station, *, simulate: bool, processes: int
) -> Generator[tuple[Job, Judged], None, None]:
    waiting = list(jobs)[::-1]
    graders: list[_Grader] = []
    busy: dict[_Grader, Job] = {}
    try:
        while waiting or busy:
            graders += (
                _Grader(station, simulate) for _ in range(min(processes, len(waiting) + len(busy)) - len(graders))
            )
            for grader in graders:
                if waiting and grader not in busy:
                    busy[grader] = waiting.pop()
                    with suppress(OSError):  # If the process has died, receiving finds that out.
                        grader.pipe.send_bytes(busy[grader].model_dump_json().encode())
            ready = wait([grader.pipe for grader in busy])
            for grader in [each for each in busy if each.pipe in ready]:
                job = busy.pop(grader)
                try:
                    judged = Judged.model_validate_json(grader.pipe.recv_bytes())
                except (EOFError, OSError):
                    judged = Judged(failure="The grading process died.")
                    graders.remove(grader)
                    grader.close()
                yield job, judged
    finally:
        for grader in graders:
            grader.close()


def _grade_each(pipe: Connection, station: Station, simulate: bool) -> None:
    # Exiting by an exception lets grading remove its processes and files.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    begin_child()
    with Examiner(station) as examiner, suppress(EOFError, ConnectionError):
        while True:
            judged = examiner.examine(Job.model_validate_json(pipe.recv_bytes()), simulate=simulate)
            pipe.send_bytes(judged.model_dump_json().encode())
