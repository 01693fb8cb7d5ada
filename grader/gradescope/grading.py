"""What runs inside Gradescope's container. Only the staff see what it prints."""

import json
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from grader.errors import InstallationError, Refused
from grader.gradescope import assignment, results
from grader.gradescope.assignment import Assignment
from grader.handins import documents, names, reading
from grader.handins.files import HandIn, HandInFile
from worker.exercise.revision import Revision
from worker.model.raw_findings import RawFinding
from worker.model.report import Report, Verdict
from worker.model.results import JudgeResult, SolutionCosts
from worker.model.source import SourceTree
from worker.service.container import build_jail, each_confinement
from worker.service.environment import WorkerEnvironment
from worker.service.job import Job
from worker.service.job_runner import JobRunner, report_on

_SPARE_SECONDS = 45
"""Of Gradescope's timeout, for its own work and for our start and end."""
_UNCONFINED = (
    "Students' code cannot be confined in this container, so none is run. That takes seccomp, and either Landlock or "
    "root's rights to chroot and to change user."
)


class _OutOfTime(BaseException):
    """Not an Exception, which grading would report as its own breakdown."""


@dataclass(frozen=True)
class Autograder:
    folder: Path
    """Gradescope's."""
    home: Path
    """For what setup makes."""
    render: Callable[[Report, HandIn], str]

    @cached_property
    def task(self) -> Assignment:
        return Assignment.model_validate_json(self._secret.read_bytes())

    def set_up(self) -> None:
        """Tries each confinement that works here, since the machine that grades may have only one of them."""
        revision = self.task.revision
        build_jail(self._jail)
        working = {name: environment for name, environment in self._confinements() if environment}
        if not working:
            raise InstallationError(_UNCONFINED)
        # Measured now, or a slow submission would have to share its memory and time with a run of the solution.
        with JobRunner(next(iter(working.values()))) as job_runner:
            self._costs.write_text(job_runner.costs.of(revision).model_dump_json())
        files = (HandInFile(name, None, text.encode()) for name, text in revision.solution_files.items())
        solution = HandIn(tuple(files), label="solution")
        for name, environment in working.items():
            report = self._report(solution.sources(revision), environment)
            if report.verdict is not Verdict.PASSED:
                raise InstallationError(f"The solution does not pass under {name}.\n{self.render(report, solution)}")
            print(f"The solution passes under {name}.", flush=True)
        print(f"{revision.slug} is ready.")

    def run(self) -> None:
        revision, began = self.task.revision, time.monotonic()
        try:
            with _time_limit(self.task.minutes * 60 - _SPARE_SECONDS):
                outcome = self._grade()
        except _OutOfTime:
            outcome = results.not_graded(revision, f"Grading ran out of time: the limit is {self.task.minutes} min.")
        except Exception as error:
            self._write(results.not_graded(revision, f"The autograder broke down ({type(error).__name__})."))
            raise
        self._write(outcome | {"execution_time": round(time.monotonic() - began)})

    def _grade(self) -> results.Results:
        revision = self.task.revision
        name, environment = next((each for each in self._confinements() if each[1]), ("", None))
        if not environment:
            return results.not_graded(revision, _UNCONFINED)
        print(f"Confined by seccomp and {name}.", flush=True)
        if not (submission := self.folder / "submission").is_dir():
            return results.not_graded(revision, "Gradescope gave the autograder no submission folder.")
        try:
            sent = _sent(submission)
            handin = sent.code(revision)
        except Refused as error:
            refused = JudgeResult(noticed=(RawFinding.of("compile-error.unreadable", text=str(error)),))
            job = Job(sources=SourceTree(files={}), revision=revision, seed=self.task.seed)
            handin, report, notes = HandIn(()), report_on(job, environment, refused), list[str]()
        else:
            report = handin.located(self._report(handin.sources(revision), environment))
            notes = [names.left_out(handin.left_out)] if handin.left_out else []
            notes += _about_documents(sent, revision)
        for finding in report.findings:
            if finding.for_staff:
                print(f"{finding.title}: {finding.for_staff}")
        report = report.for_student()
        return results.of_report(revision, report, self.render(report, handin), notes)

    def _report(self, sources: SourceTree, environment: WorkerEnvironment) -> Report:
        with JobRunner(environment) as job_runner:
            job_runner.costs.remember(self.task.revision, SolutionCosts.model_validate_json(self._costs.read_bytes()))
            return job_runner.grade(Job(sources=sources, revision=self.task.revision, seed=self.task.seed))

    def _confinements(self) -> Iterator[tuple[str, WorkerEnvironment | None]]:
        return each_confinement(self._jail, [self._secret], self.task.memory_bytes)

    def _write(self, outcome: results.Results) -> None:
        """In one step, so that a kill leaves either these results or those that say that grading did not finish."""
        (written := self.folder / "results" / "results.new").write_text(json.dumps(outcome, indent=1))
        written.replace(written.with_suffix(".json"))

    @property
    def _secret(self) -> Path:
        return self.folder / "source" / assignment.FILE

    @property
    def _jail(self) -> Path:
        return self.home / "jail"

    @property
    def _costs(self) -> Path:
        return self.home / f"costs-{self.task.revision.hash}.json"


def _sent(folder: Path) -> reading.SentFiles:
    """The files at its top were uploaded one by one, so a lone one is the answer whatever it is called."""
    sent = reading.on_disk(folder)
    return replace(sent, label="your submission", loose={file for file in sent.files if len(file.path.parts) == 1})


def _about_documents(sent: reading.SentFiles, revision: Revision) -> Iterator[str]:
    """The code is graded all the same, since Gradescope has accepted the submission already."""
    found = documents.find(sent.files, sent.loose, revision)
    for name in revision.settings.rubric.documents:
        if name not in found:
            yield f"{name} is missing, so the staff would mark this submission without it."
            continue
        try:
            documents.take(name, found[name], revision)
        except Refused as error:
            yield str(error)


@contextmanager
def _time_limit(seconds: int) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGALRM, interrupt)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)
