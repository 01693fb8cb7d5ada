"""Grades jobs. This process only supervises: whatever touches the submission runs confined."""

import hashlib
import logging
import time
from contextlib import ExitStack, closing, suppress
from functools import cached_property, partial
from multiprocessing import Pipe
from multiprocessing.connection import wait
from pathlib import Path
from typing import Self

from worker.compile.builds import build, own_files
from worker.compile.host import PROGRAM
from worker.compile.steps import FOR_CARD, Compiler
from worker.cudart.launcher import WATCH_SECONDS, LocalLauncher
from worker.exercise.revision import Revision
from worker.gpu.access import start_pycuda
from worker.gpu.standby import Standby
from worker.judge.privacy import on_own_lines, without_private_text
from worker.judge.request import FOR_A_RUNNER, FOR_COSTS, FOR_HOST_TIME, FOR_OWN, FOR_REFERENCE, JudgeRequest, Task
from worker.judge.scoring import write_report
from worker.judge.speed import without_names, write_timing
from worker.model import source
from worker.model.errors import StudentError, WarpgradeError
from worker.model.fingerprint import Fingerprint
from worker.model.raw_findings import RawFinding
from worker.model.report import EngineName, Report
from worker.model.results import JudgeResult, Stage, clocked
from worker.model.timing import Timing
from worker.sandbox.folders import job_folder
from worker.sandbox.forks import ForkServer
from worker.sandbox.handover import hand_over
from worker.sandbox.jail import jailed
from worker.sandbox.policy import MIB, Policy, Privilege
from worker.service.environment import WorkerEnvironment
from worker.service.fingerprinting import FINGERPRINTS, FingerprintJob, make_fingerprint
from worker.service.job import Job, our_failure
from worker.service.known_costs import KnownCosts
from worker.service.simulator import SIMULATOR, start_simulator

_JUDGE = "worker.judge.process"
_REFERENCE = "reference"
"""The folder in which the solution is built, to be timed."""
# The simulator's own limits count instructions. These only end a process that has gone wrong.
_CPU_SECONDS = 300
_JUDGE_WALL_SECONDS = 900
_JUDGE_MEMORY = 1024 * MIB
_SIMULATOR_MEMORY = 3072 * MIB
_MAX_ANSWER = 16 * MIB
_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
"""Otherwise a full-size case costs each new process tens of thousands of page faults."""

_log = logging.getLogger(__name__)


class JobRunner:
    """Grades jobs in turn. It keeps Python's imports warm, and forks fresh processes from them for each job."""

    def __init__(self, environment: WorkerEnvironment) -> None:
        self.environment = environment
        self._open = ExitStack()
        preloaded = ["elftools.elf.elffile"] if environment.card else []
        forks = ForkServer(_JUDGE, SIMULATOR, *preloaded, environment=_HUGE_PAGES)
        self._forks = self._open.enter_context(closing(forks))
        pycuda = self._standby = None
        if environment.card:
            pycuda = self._open.enter_context(closing(start_pycuda(FOR_CARD)))
            self._standby = Standby(pycuda, environment.card.index, sandboxed=environment.sandboxed)
            self._open.callback(self._standby.close)
        self._compiler = Compiler(
            environment.toolchain,
            environment.sandboxed,
            environment.cache,
            pycuda,
            environment.jail,
            environment.compilers_at_once,
        )
        self.costs = KnownCosts(environment, partial(self.run, task="measure"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._open.close()

    def grade(self, job: Job, *, simulate: bool = True) -> Report:
        """Uses the environment's card, if it has one. A failure of ours comes back as the verdict `error`."""
        return report_on(job, self.environment, self.run(job, simulate=simulate))

    def time_on_card(self, job: Job) -> Timing | None:
        """For a submission that has passed: its time, and the reference solution's. None where nothing can be timed."""
        settings, card = job.revision.settings, self.environment.card
        if not card or not settings.timed_case:
            return None
        judged = self.run(job, task="time")
        # Another program on the card, or a passing fault of the card's, must not cost any points.
        if settings.rubric.speed and any(each.failure for each in judged.times.values()):
            judged = self.run(job, task="time")
        if judged.failure:
            _log.error("A timing failed. %s", judged.failure)
        timing = write_timing(settings, card.name, judged.times)
        return without_names(timing, job.revision.private.values()) if job.revision.private else timing

    def fingerprint(self, job: FingerprintJob) -> Fingerprint:
        card = self.environment.card
        return make_fingerprint(job, self._compiler, card.architecture if card else None, self._fingerprint_forks)

    @cached_property
    def _fingerprint_forks(self) -> ForkServer:
        return self._open.enter_context(closing(ForkServer(FINGERPRINTS)))

    def run(self, job: Job, *, simulate: bool = True, task: Task = "grade") -> JudgeResult:
        try:
            with job_folder(self.environment.jail) as root:
                judged = self._judge(job, job.sources.texts(), root, simulate=simulate, task=task)
        except source.UnreadableSource as error:
            judged = JudgeResult(noticed=(RawFinding.of("compile-error.unreadable", text=str(error)),))
        except StudentError as error:
            judged = JudgeResult(noticed=error.args)
        except (WarpgradeError, TimeoutError) as error:
            judged = JudgeResult(failure=str(error))
        except Exception as error:
            _log.exception("Grading broke down")
            judged = JudgeResult(failure=f"Grading broke down ({type(error).__name__}).")
        return judged

    def _judge(self, job: Job, texts: dict[str, str], root: Path, *, simulate: bool, task: Task) -> JudgeResult:
        card, seconds = self.environment.card if task != "measure" else None, dict[Stage, float]()
        if card and self._standby:
            self._standby.prepare()
        with clocked(Stage.COMPILE, seconds):
            builds = build(texts, job.revision, card.architecture if card else None, self._compiler, root)
            reference = None
            if task == "time":
                (root / _REFERENCE).mkdir()
                solution, architecture = job.revision.sources("solution").texts(), card.architecture if card else None
                reference = build(solution, job.revision, architecture, self._compiler, root / _REFERENCE)
        request = JudgeRequest(
            settings=job.revision.settings,
            harness=job.revision.harness,
            data=job.revision.data,
            seed=_seed_for(texts, job.seed),
            simulate=simulate,
            practice=job.practice,
            task=task,
            builds=builds,
            reference=reference,
            final=job.final,
        )
        judged = self._run_judge(request, root, job.revision)
        noticed = (*judged.noticed, *builds.warnings)
        return judged.model_copy(update={"noticed": noticed, "seconds": seconds | judged.seconds})

    def _run_judge(self, request: JudgeRequest, root: Path, revision: Revision) -> JudgeResult:
        """Meanwhile the judge may ask for a runner, the solution's costs, and host code to be started or ended."""
        sandboxed, program = self.environment.sandboxed, root / PROGRAM
        programs = {FOR_OWN: program} | ({FOR_REFERENCE: root / _REFERENCE / PROGRAM} if request.reference else {})
        readable = (*programs.values(), self.environment.toolchain.cudart)
        policy = Policy(root / "judge", readable, _CPU_SECONDS, _JUDGE_MEMORY, privileges=Privilege.DESCRIPTORS)
        policy = jailed(policy, self.environment.jail, is_trusted=True)
        deadline = time.monotonic() + _JUDGE_WALL_SECONDS
        with ExitStack() as running:
            answers, theirs, requests, their_requests = map(running.enter_context, (*Pipe(), *Pipe()))
            to_simulator, to_judge = map(running.enter_context, Pipe())
            descriptors = [theirs.fileno(), their_requests.fileno(), to_simulator.fileno()]
            judge = running.enter_context(
                self._forks.confine(_JUDGE, (), policy, sandboxed=sandboxed, descriptors=descriptors)
            )
            # The solution's costs are the same on every machine.
            memory = (request.task != "measure" and self.environment.simulator_bytes) or _SIMULATOR_MEMORY
            policy = Policy(root / "simulator", (), _CPU_SECONDS, min(memory, _SIMULATOR_MEMORY))
            simulator = running.enter_context(start_simulator(self._forks, self.environment, policy, to_judge))
            for end in (theirs, to_simulator, to_judge):  # Or one's death would not show at the other end.
                end.close()
            hosts = [each.host for each in (request.builds, request.reference) if each and each.host]
            # The judge fills and reads a program's folder, so that lies within its own.
            start = partial(
                LocalLauncher,
                folder=root / "judge" / "host",
                sandboxed=sandboxed,
                has_threads=revision.settings.has_threads or any(each.has_host_functions for each in hosts),
                jail=self.environment.jail,
            )
            launchers = {whose: running.enter_context(closing(start(path))) for whose, path in programs.items()}
            launcher = launchers[FOR_OWN]
            try:
                answers.send_bytes(request.model_dump_json().encode())
                while answers not in (ready := wait([answers, requests], WATCH_SECONDS)):
                    if time.monotonic() > deadline:
                        raise TimeoutError(f"The judge gave no answer in {_JUDGE_WALL_SECONDS} s.")
                    if not ready:
                        launcher.watch()
                        continue
                    if (wanted := requests.recv_bytes(16)) == FOR_A_RUNNER and self._standby:
                        hand_over(requests, [running.enter_context(self._standby.take()).fileno()])
                    elif wanted == FOR_COSTS and request.task == "grade":
                        requests.send_bytes(self.costs.of(revision).model_dump_json().encode())
                    elif wanted in launchers:
                        launcher = launchers[wanted]
                        launcher.user_seconds = 0
                    elif wanted == FOR_HOST_TIME:
                        requests.send_bytes(str(launcher.user_seconds).encode())
                    else:
                        launcher.answer(wanted, requests)
                judged = JudgeResult.model_validate_json(answers.recv_bytes(_MAX_ANSWER))
            except (EOFError, ConnectionError):
                judged = JudgeResult(failure="The judge ended without an answer.")
            for name, process in (("judge", judge), ("simulator", simulator)):
                if judged.failure and (printed := process.printed()):
                    _log.error("%s The %s printed:\n%s", judged.failure, name, printed[-4000:])
        return judged


def _seed_for(texts: dict[str, str], secret: int) -> int:
    """The same code always meets the same inputs, and nothing that it learns of them holds for any other code."""
    return int.from_bytes(hashlib.sha256("\0".join([str(secret), *texts.values()]).encode()).digest()[:16])


def report_on(job: Job, environment: WorkerEnvironment, judged: JudgeResult) -> Report:
    revision, sources = job.revision, dict[str, str]()
    if revision.private or revision.provided:
        with suppress(source.UnreadableSource):
            sources = own_files(job.sources.texts(), revision)
    if judged.failure:
        return without_private_text(our_failure(revision, judged.failure, judged.failure_for_staff), revision, sources)
    try:
        noticed = [*on_own_lines(judged.noticed, revision, sources)]
        report = without_private_text(write_report(revision, noticed, judged.cases, judged.profiles), revision, sources)
    except Exception as error:  # Findings and counts come from the simulator's process, and may be anything.
        _log.exception("The report could not be written")
        return our_failure(job.revision, f"The report could not be written ({type(error).__name__}).")
    card = environment.card.name if environment.card and EngineName.GPU in report.engines else None
    unscored = {"practice": True, "score": None, "rubric": (), "provisional": False} if job.practice else {}
    return report.model_copy(update={"card": card, "compiler": environment.toolchain.version, **unscored})
