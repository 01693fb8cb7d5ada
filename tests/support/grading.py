"""Grading for tests: the whole confined path, or a compiled file judged in the test's own process."""

import atexit
import tempfile
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from worker.compile.builds import build
from worker.compile.host import PROGRAM
from worker.compile.steps import Compiler
from worker.cudart.launcher import LocalLauncher
from worker.exercise.revision import SETTINGS_FILE, Revision, find
from worker.judge.judging import Services, judge
from worker.judge.request import JudgeRequest
from worker.judge.scoring import write_report
from worker.model.errors import StudentError
from worker.model.raw_findings import RawFinding
from worker.model.source import MAIN_FILE, SourceTree
from worker.ptx.parser import parse
from worker.ptx.tokens import PtxSyntaxError
from worker.service.environment import WorkerEnvironment, open_environment
from worker.service.job import Job
from worker.service.job_runner import JobRunner
from worker.service.settings import WorkerSettings
from worker.simulator.engine import Simulator
from worker.simulator.program.program import Program

SEED = 1
SEEDS = range(101, 121)


@cache
def simulator_environment():
    return open_environment(WorkerSettings(), with_card=False)


def runner_for(environment=None):
    """One for the whole run; by default, without a GPU."""
    return _job_runner((environment or simulator_environment()).model_dump_json())


@cache
def _job_runner(environment):
    job_runner = JobRunner(WorkerEnvironment.model_validate_json(environment))
    atexit.register(job_runner.close)
    return job_runner


def built(source, revision, root, *, cached=True):
    environment = simulator_environment()
    compiler = Compiler(environment.toolchain, environment.sandboxed, environment.cache if cached else None)
    return build({MAIN_FILE: source}, revision, None, compiler, Path(root))


def revision_of(exercise):
    return find(exercise) if isinstance(exercise, str) else exercise


def graded(exercise, source, environment=None, seed=SEED, **options):
    """The report as a worker makes it; by default, one without a GPU."""
    data = source.encode() if isinstance(source, str) else source
    return runner_for(environment).grade(
        Job(sources=SourceTree.of(data), revision=revision_of(exercise), seed=seed), **options
    )


@cache
def _kernel_exercise(architecture, flags):
    files, settings = find("add").files, f'architecture = "{architecture}"\nflags = {list(flags)}\n'
    return Revision(slug="add", files=files | {SETTINGS_FILE: settings + files[SETTINGS_FILE]})


def compiled(source, architecture="compute_75", flags=(), **options):
    """The builds of a bare kernel."""
    with tempfile.TemporaryDirectory() as root:
        return built(source, _kernel_exercise(architecture, tuple(flags)), root, **options)


def simulators_here(builds):
    try:
        return tuple(Simulator(Program(parse(ptx, builds.files))) for ptx in (builds.checked, builds.optimised))
    except PtxSyntaxError:
        raise StudentError(RawFinding.of("unsupported.ptx")) from None


def judged(exercise, builds, *, flipped=False, launcher=None):
    """The report for builds that are made already. A fault of the simulator's comes out as its own exception."""
    revision = revision_of(exercise)
    result = judged_here(revision, builds, launcher, flipped=flipped)
    return write_report(revision, [*result.noticed, *builds.warnings], result.cases, result.profiles)


def judged_here(revision, builds, launcher, *, task="grade", flipped=False):
    request = JudgeRequest(
        settings=revision.settings,
        harness=revision.harness,
        data=revision.data,
        seed=SEED,
        simulate=True,
        task=task,
        builds=builds,
    )
    services = Services(simulators_here, lambda: None, launcher, partial(costs_here, revision))
    return judge(request, services, flipped=flipped)


def costs_here(revision):
    with tempfile.TemporaryDirectory() as root:
        builds = built(revision.solution, revision, root)
        with closing(LocalLauncher(Path(root, PROGRAM), Path(root, "host"), sandboxed=True)) as launcher:
            return judged_here(revision, builds, launcher, task="measure").costs
