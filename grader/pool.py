"""Grades jobs in several processes. One that dies costs only the job that it had."""

from collections.abc import Generator, Iterable
from contextlib import closing
from multiprocessing.connection import Connection, wait

from grader.processes import GradingProcess
from worker.grading import Examiner, report_on
from worker.job import Job
from worker.judge.messages import Judged
from worker.report.model import Report
from worker.station import Station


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
    graders: list[GradingProcess] = []
    busy: dict[GradingProcess, Job] = {}
    try:
        while waiting or busy:
            while len(graders) < min(processes, len(waiting) + len(busy)):
                graders.append(GradingProcess(_grade_each, station, simulate))
            for grader in graders:
                if waiting and grader not in busy:
                    busy[grader] = waiting.pop()
                    grader.send(busy[grader].model_dump_json())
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
    with Examiner(station) as examiner:
        while True:
            judged = examiner.examine(Job.model_validate_json(pipe.recv_bytes()), simulate=simulate)
            pipe.send_bytes(judged.model_dump_json().encode())
