"""Runs a whole program. This process only supervises: the program and its judge run confined."""

import logging
import os
import signal
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

from worker.compile.program import build_program
from worker.compile.steps import Compiler
from worker.cudart.launcher import READABLE, environment_for
from worker.gpu.access import greeting, start_pycuda, start_runner
from worker.judge.causes import arrange
from worker.judge.request import ProgramRequest, ProgramResult
from worker.model import limits
from worker.model.errors import StudentError, WarpgradeError
from worker.model.findings import Code, Severity
from worker.model.program import MAX_FILE_BYTES, MAX_OUTPUT, ProgramJob, ProgramReport
from worker.model.raw_findings import RawFinding
from worker.model.report import EngineName, Verdict
from worker.sandbox.folders import job_folder
from worker.sandbox.forks import ForkServer
from worker.sandbox.policy import MIB, Policy
from worker.sandbox.process import Confined, confine, new_log
from worker.service.environment import WorkerEnvironment, cores
from worker.service.simulator import SIMULATOR, start_simulator

_JUDGE = "worker.judge.program"
_PROGRESS_SECONDS = 10
_OUR_CPU_SECONDS = 24 * 3600
"""The simulator's limit is its budget of work."""
_PROGRAMS_THREADS = 64

_log = logging.getLogger(__name__)


def run_program(job: ProgramJob, environment: WorkerEnvironment, on_progress: Callable[[float], None]) -> ProgramReport:
    """`on_progress` is given the seconds so far, now and then. Raises WarpgradeError where it cannot be tried."""
    with ExitStack() as running:
        root, card = running.enter_context(job_folder()), environment.card
        forks = running.enter_context(closing(ForkServer(_JUDGE, SIMULATOR, "elftools.elf.elffile")))
        runner = _start_runner(job, environment, root, running)
        compiler = Compiler(environment.toolchain, environment.sandboxed, environment.cache)
        try:
            builds = build_program(job, compiler, root, at_once=cores() + 1, card=card.architecture if card else None)
        except StudentError as error:
            return _report(error.args, environment)
        if runner and (cause := greeting(runner).error):
            raise WarpgradeError(f"The GPU failed: {cause}.")

        assert builds.host
        request = ProgramRequest(job=job, builds=builds)
        logs = [running.enter_context(new_log()) for _ in range(2 * job.keeps_output)]
        to_program, from_program = socket.socketpair()
        with to_program, from_program:
            answers, others = _start_judge(request, environment, forks, root, to_program, runner, running)
            program = running.enter_context(_start_program(job, builds.host.program, environment, from_program, logs))
        result = _await(request, answers, on_progress)

        for process in others if result.failure else ():
            _log.error("%s\n%s", result.failure, process.printed()[-4000:])
        status = program.wait(_OUR_CPU_SECONDS) if result.has_exited else None
        noticed = [*((status and result.noticed_if_failed) or result.noticed), *builds.warnings]
        if result.failure:
            noticed.append(RawFinding.of("grader-error.failure", text=result.failure))
        if status == -signal.SIGKILL and program.cpu_seconds() >= job.limits.cpu_seconds:
            noticed.append(RawFinding.of("time-limit.cpu", seconds=job.limits.cpu_seconds))
        printed = (os.pread(log, MAX_OUTPUT, 0).decode(errors="replace") for log in logs)
        report = _report(noticed, environment, status if status is None or status >= 0 else 128 - status)
        return report.model_copy(
            update={
                "engines": (*[EngineName.SIM] * job.simulates, *[EngineName.GPU] * result.was_on_card),
                "card": card.name if card and result.was_on_card else None,
                "launches": result.launches,
                "checked_launches": result.checked_launches,
                "timeline": result.timeline,
                **dict(zip(("stdout", "stderr"), printed, strict=False)),
            }
        )


def _room(job: ProgramJob) -> int:
    """For each process of ours, which may hold several copies of the program's data."""
    return 3072 * MIB + 6 * job.limits.device_bytes


def _start_runner(job: ProgramJob, environment: WorkerEnvironment, root: Path, running: ExitStack) -> Connection | None:
    """It makes its context while the compiler runs."""
    if not environment.card:
        return None
    pycuda, index = running.enter_context(closing(start_pycuda())), environment.card.index
    allowed = {"cpu_seconds": _OUR_CPU_SECONDS, "memory_bytes": _room(job)}
    return running.enter_context(
        start_runner(pycuda, root / "runner", index, sandboxed=environment.sandboxed, **allowed)
    )


def _start_judge(
    request: ProgramRequest,
    environment: WorkerEnvironment,
    forks: ForkServer,
    root: Path,
    program: socket.socket,
    runner: Connection | None,
    running: ExitStack,
) -> tuple[Connection, list[Confined]]:
    """The way to the judge, and its process and the simulator's."""
    built, room = request.builds.host, _room(request.job)
    assert built
    answers, theirs = map(running.enter_context, Pipe())
    to_simulator, to_judge = Pipe()
    with theirs, to_simulator, to_judge:
        policy = Policy(root / "judge", (built.program, built.cudart), _OUR_CPU_SECONDS, room)
        descriptors = [each.fileno() for each in (theirs, program, to_simulator, runner) if each]
        judge = forks.confine(_JUDGE, (), policy, sandboxed=environment.sandboxed, descriptors=descriptors)
        simulator = start_simulator(
            forks, environment, Policy(root / "simulator", (), _OUR_CPU_SECONDS, room), to_judge
        )
        return answers, [running.enter_context(each) for each in (judge, simulator)]


def _start_program(
    job: ProgramJob, program: Path, environment: WorkerEnvironment, judge: socket.socket, logs: list[int]
) -> AbstractContextManager[Confined]:
    policy = Policy(
        job.folder,
        (program, *READABLE, Path("/etc/localtime")),
        job.limits.cpu_seconds,
        job.limits.host_bytes + _PROGRAMS_THREADS * limits.STACK_BYTES,
        file_bytes=MAX_OUTPUT if logs else MAX_FILE_BYTES,
        stack_bytes=limits.STACK_BYTES,
    )
    passed = {name: value for name, value in os.environ.items() if name.startswith("OMP_")}
    return confine(
        [str(program), *job.arguments],
        policy,
        sandboxed=environment.sandboxed,
        environment=passed | {"MALLOC_ARENA_MAX": "1"} | environment_for(judge.fileno()),
        descriptors=[judge.fileno()],
        streams=(0, *logs) if logs else (0, 1, 2),
        name=f"./{job.files[0].stem}",
        uses_terminal=any(map(os.isatty, (0,) if logs else (0, 1, 2))),
    )


def _await(request: ProgramRequest, answers: Connection, on_progress: Callable[[float], None]) -> ProgramResult:
    began = time.monotonic()
    try:
        answers.send_bytes(request.model_dump_json().encode())
        while not answers.poll(_PROGRESS_SECONDS):
            on_progress(time.monotonic() - began)
        return ProgramResult.model_validate_json(answers.recv_bytes())
    except (EOFError, ConnectionError):
        return ProgramResult(failure="The judge ended without an answer.")


def _report(noticed: Sequence[RawFinding], environment: WorkerEnvironment, status: int | None = None) -> ProgramReport:
    findings, codes = arrange((each.given(is_program=True) for each in noticed), {}), {each.code for each in noticed}
    verdict = Verdict.PASSED if status == 0 else Verdict.FAILED
    if Code.GRADER_ERROR in codes:
        verdict = Verdict.ERROR
    elif Code.COMPILE_ERROR in codes:
        verdict = Verdict.COMPILE_ERROR
    elif any(each.severity is Severity.ERROR for each in findings):
        verdict = Verdict.FAILED
    elif Code.UNSUPPORTED in codes:
        verdict = Verdict.NEEDS_REVIEW
    return ProgramReport(
        verdict=verdict, compiler=environment.toolchain.version, findings=tuple(findings), exit_status=status
    )
