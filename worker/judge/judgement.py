"""One submission before the engines, in their order."""

from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

from worker.compile.toolchain import SOURCE_NAME
from worker.errors import WarpgradeError
from worker.gpu.engine import GpuEngine
from worker.host.debug_info import HostDebugInfo, HostFunction
from worker.host.launcher import Launcher
from worker.host.program import HostProgram
from worker.judge.docket import Docket
from worker.judge.engine import Ending, Engine
from worker.judge.entry import NoEntry, find_host_function, find_kernel
from worker.judge.messages import Brief, Judged
from worker.judge.runner import HarnessRunner
from worker.judge.simulation import Simulation
from worker.judge.timed import measure
from worker.report.causes import Noticed
from worker.report.findings import Code, Finding, Severity
from worker.report.model import CaseStatus, EngineName
from worker.simulate.engine import Simulator
from worker.simulate.program.program import Program
from worker.simulate.ptx.parser import parse
from worker.simulate.ptx.tokens import PtxSyntaxError
from worker.stages import Stage, clocked

_SAFE_FOR_A_CARD = {Code.WRONG_OUTPUT, Code.OUTPUT_NOT_WRITTEN, Code.INPUT_MODIFIED}


def judge(brief: Brief, runner: Callable[[], Connection], launcher: Launcher, *, flipped: bool = False) -> Judged:
    """With a cubin there is a card, and `runner` leads to it. `flipped` runs every case in the other schedule."""
    docket = Docket(brief.settings, with_hidden=not brief.practice)
    try:
        checked, optimised = map(_read_ptx, (brief.builds.checked, brief.builds.optimised))
        if built := brief.builds.host:
            debug, candidates = _read_program(built.program, brief.settings.entry)
            address = find_host_function(candidates, checked, brief.settings)
            entry: str | HostProgram = HostProgram(built, debug, address, optimised.module, brief.settings, launcher)
        else:
            entry = find_kernel(checked, optimised, brief.settings)
    except NoEntry as missing:
        return Judged(noticed=(Noticed(finding=missing.finding),))

    harness, cubin = HarnessRunner(brief.harness, brief.settings, brief.seed, entry), brief.builds.cubin
    if brief.timed and cubin and (case := brief.settings.timed_case):
        return measure(case, harness, GpuEngine(runner(), cubin, timed=True))
    for listing in docket.listings("full"):
        docket.skip(listing, "Runs only once every other case is right." if cubin else "Needs a GPU.")
    seconds: dict[Stage, float] = {}
    if brief.simulate:
        with clocked(Stage.SIMULATE, seconds):
            Simulation(docket, harness, Simulator(checked), Simulator(optimised)).run(flipped=flipped)
    # After a memory or synchronisation error, a lucky run would earn nothing and a deadlock would hold the card.
    if cubin and docket.errors() <= _SAFE_FOR_A_CARD:
        with clocked(Stage.GPU, seconds):
            _on_card(docket, harness, GpuEngine(runner(), cubin))
    docket.check_kernels_took_part()
    return docket.judged().model_copy(update={"seconds": seconds})


def _read_ptx(ptx: str) -> Program:
    """ptxas has accepted only the optimised build, from which inline assembly may have been dropped."""
    try:
        return Program(parse(ptx, SOURCE_NAME))
    except PtxSyntaxError:
        finding = Finding(
            code=Code.UNSUPPORTED,
            severity=Severity.NOTE,
            title="the simulator cannot read this code",
            message="The PTX that it compiles to is malformed, or has a form that the simulator does not know.",
            hint="This is not a zero. Check any inline assembly, or leave it to staff.",
        )
        raise NoEntry(finding) from None


def _read_program(program: Path, entry: str) -> tuple[HostDebugInfo, list[HostFunction]]:
    from elftools.common.exceptions import DWARFError, ELFError

    try:
        debug = HostDebugInfo(program)
        return debug, debug.functions(entry)
    except (DWARFError, ELFError, AssertionError, LookupError, ValueError, StopIteration, RecursionError):
        finding = Finding(
            code=Code.COMPILE_ERROR,
            title="the compiled program is damaged",
            message="Its record of functions and lines cannot be read.",
            hint="Does inline assembly in the host code write to a section of its own choosing?",
        )
        raise NoEntry(finding) from None


def _on_card(docket: Docket, harness: HarnessRunner, engine: Engine) -> None:
    for listing in docket.listings():
        others = docket.listings("small", "large")
        if listing.case.size == "full":
            # So that a wrong file earns the same with or without a GPU.
            if any(other.result.status is not CaseStatus.RIGHT for other in others):
                return
            listing.update(note=None)
        sitting = harness.sit(listing.case, engine)
        if sitting.ending is Ending.UNSUPPORTED:
            docket.notice(listing, sitting.noticed)
            for unjudged in docket.listings():
                if unjudged.result.status is CaseStatus.NOT_RUN or unjudged is listing:
                    docket.skip(unjudged, "The grader cannot run this code.")
            return
        if sitting.ending is Ending.TOO_BIG:
            raise WarpgradeError("The judge ran out of memory while it moved data to or from the GPU.")
        docket.record(listing, sitting, EngineName.GPU)
        if sitting.ending is not Ending.FINISHED:  # The context is of no use after a fault.
            return
