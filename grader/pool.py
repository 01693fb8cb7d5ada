"""Does jobs in several processes. If one dies, only its job fails."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from grader.processes import GradingProcess
from worker.model.fingerprint import Fingerprint
from worker.model.report import Report
from worker.model.results import JudgeResult
from worker.service.environment import WorkerEnvironment
from worker.service.fingerprinting import FingerprintJob
from worker.service.job import Job
from worker.service.job_runner import JobRunner, report_on

_Job = TypeVar("_Job", Job, FingerprintJob)


def grade_all(
    jobs: Iterable[Job], environment: WorkerEnvironment, *, simulate: bool, processes: int
) -> Generator[tuple[Job, Report], None, None]:
    """In the order in which they finish. Closing the generator ends the processes.

    Passes that have a speed line come last, as they are timed once nothing else uses the card.
    """
    untimed = []
    with closing(run_all(jobs, environment, simulate=simulate, processes=processes)) as finished:
        for job, judged in finished:
            report = report_on(job, environment, judged)
            if environment.card and report.pending_points("speed"):
                untimed.append((job, report))
            else:
                yield job, report
    if untimed:
        with JobRunner(environment) as job_runner:
            for job, report in untimed:
                yield job, report.with_timing(job_runner.time_on_card(job))


def run_all(
    jobs: Iterable[Job], environment: WorkerEnvironment, *, simulate: bool, processes: int
) -> Generator[tuple[Job, JudgeResult], None, None]:
    jobs = list(jobs)
    environment = environment.shared_by(max(1, min(processes, len(jobs))))
    with closing(_answers(jobs, processes, _grade_each, environment, simulate)) as answers:
        for job, answer in answers:
            died = JudgeResult(failure="The grading process died.")
            yield job, JudgeResult.model_validate_json(answer) if answer else died


def fingerprint_all(
    jobs: Sequence[FingerprintJob], environment: WorkerEnvironment, processes: int
) -> Generator[tuple[FingerprintJob, Fingerprint], None, None]:
    with closing(_answers(jobs, processes, _fingerprint_each, environment)) as answers:
        for job, answer in answers:
            died = Fingerprint(failure="The process that read it died.", is_our_failure=True)
            yield job, Fingerprint.model_validate_json(answer) if answer else died


def _answers(
    jobs: Sequence[_Job], processes: int, work: Callable[..., None], *arguments: object
) -> Generator[tuple[_Job, bytes | None], None, None]:
    """None for a job whose process died."""
    waiting = list(jobs)[::-1]
    graders: list[GradingProcess] = []
    busy: dict[GradingProcess, _Job] = {}
    try:
        while waiting or busy:
            while len(graders) < min(processes, len(waiting) + len(busy)):
                graders.append(GradingProcess(work, *arguments))
            for grader in graders:
                if waiting and grader not in busy:
                    busy[grader] = waiting.pop()
                    grader.send(busy[grader].model_dump_json())
            ready = wait([grader.pipe for grader in busy])
            for grader in [each for each in busy if each.pipe in ready]:
                job = busy.pop(grader)
                try:
                    answer = grader.pipe.recv_bytes()
                except (EOFError, OSError):
                    answer = None
                    graders.remove(grader)
                    grader.close()
                yield job, answer
    finally:
        for grader in graders:
            grader.close()


def _grade_each(pipe: Connection, environment: WorkerEnvironment, simulate: bool) -> None:
    with JobRunner(environment) as job_runner:
        while True:
            judged = job_runner.run(Job.model_validate_json(pipe.recv_bytes()), simulate=simulate)
            pipe.send_bytes(judged.model_dump_json().encode())


def _fingerprint_each(pipe: Connection, environment: WorkerEnvironment) -> None:
    with JobRunner(environment) as job_runner:
        while True:
            made = job_runner.fingerprint(FingerprintJob.model_validate_json(pipe.recv_bytes()))
            pipe.send_bytes(made.model_dump_json().encode())
