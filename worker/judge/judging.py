"""Judges one submission: on the simulator, and then on the GPU if there is one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing.connection import Connection

from worker.cudart.launcher import ProgramLauncher
from worker.drivers.choice import choose_driver
from worker.engine import Engine
from worker.gpu.engine import GpuEngine
from worker.judge import budgets, reruns
from worker.judge.card import is_safe_for_a_card, run_on_card
from worker.judge.case_results import CaseResults, CaseState, Note
from worker.judge.harness_runner import HarnessRunner
from worker.judge.request import JudgeRequest
from worker.judge.simulated_runs import SimulatedRuns
from worker.judge.simulation import simulate
from worker.judge.solution_costs import AskCosts, measure
from worker.model import limits
from worker.model.errors import StudentError
from worker.model.raw_findings import RawFinding
from worker.model.report import EngineName
from worker.model.results import JudgeResult, Stage, clocked
from worker.ptx.demangle import bare_name
from worker.ptx.outline import Outline
from worker.ptx.tokens import PtxSyntaxError
from worker.simulator.options import Budget, Options
from worker.simulator.remote import StartSimulators

_TOKEN_WORK = 100


@dataclass(frozen=True)
class Services:
    """What the judge may not start itself."""

    simulators: StartSimulators
    runner: Callable[[], Connection]
    """Leads to the card. There is one where the builds have a cubin."""
    launcher: ProgramLauncher
    solution_costs: AskCosts


def judge(request: JudgeRequest, services: Services, *, flipped: bool = False) -> JudgeResult:
    """`flipped` runs every case in the other schedule."""
    try:
        return _judge(request, services, flipped)
    except StudentError as error:
        return JudgeResult(noticed=error.args)


def _judge(request: JudgeRequest, services: Services, flipped: bool) -> JudgeResult:
    settings, builds, cubin = request.settings, request.builds, request.builds.cubin
    simulators = cache(partial(services.simulators, builds))
    if request.simulate:
        simulators()  # Their process parses while this one does.
    checked, optimised = (_read_ptx(ptx, builds.files) for ptx in (builds.checked, builds.optimised))
    _check_variables(checked)
    harness = HarnessRunner(request, *choose_driver(builds, checked, optimised, settings, services.launcher))

    if request.task == "measure":
        return JudgeResult(costs=measure(settings, harness, simulators()[1]))
    results = CaseResults(settings, with_hidden=not request.practice)
    for state in results.states("full"):
        results.skip(state, Note.OTHERS_FIRST)
    seconds: dict[Stage, float] = {}
    card, costs = None, cache(services.solution_costs)
    if request.simulate:
        with clocked(Stage.SIMULATE, seconds):
            runs = SimulatedRuns(results, harness, *simulators())
            simulate(results, runs, costs, has_card=bool(cubin), flipped=flipped)
    if cubin and is_safe_for_a_card(results):
        with clocked(Stage.GPU, seconds):
            run_on_card(results, harness, card := GpuEngine(services.runner(), cubin, builds.files))

    def engine_for(state: CaseState) -> Engine:
        if card and state.case.size != "small" and EngineName.SIM not in state.result.engines:
            return card
        _, simulator = simulators()
        simulator.configure(Options(checks_ordering=False, budget=Budget(budgets.SMALL)))
        return simulator

    def unused(state: CaseState) -> RawFinding | None:
        """One set of inputs could make the kernels' work cancel out, but two will not."""
        first, second = (partial(harness.run_case, state.case, engine_for(state), variant=n) for n in (0, 1))
        return reruns.unused_kernels(first) and reruns.unused_kernels(second)

    if harness.has_host_code:
        results.check_kernels_took_part(unused)
    if settings.program and request.simulate and results.states("small") and not results.has_failed():
        state = max(results.states("small"), key=lambda each: each.work)
        # Where the same words are right for any input, only the kernels' work tells a result from a claim of one.
        if (
            state.work
            and harness.run_case(state.case, engine_for(state), variant=1).expected_hash == state.expected_hash
        ):
            works = (costs().work.get(each.result.name, 0) for each in results.states("small"))
            if _TOKEN_WORK * state.work < max(works):
                results.notice(state, [RawFinding.of("unsupported.token-work", times=_TOKEN_WORK)])
    was_asked = costs.cache_info().currsize
    more = {"seconds": seconds, "costs": costs() if was_asked else None, "data_read": tuple(sorted(harness.data_read))}
    return results.judged().model_copy(update=more)


def _read_ptx(ptx: str, files: tuple[str, ...]) -> Outline:
    """ptxas has accepted only the optimised build, from which inline assembly may have been dropped."""
    try:
        return Outline(ptx, files)
    except PtxSyntaxError:
        raise StudentError(RawFinding.of("unsupported.ptx")) from None


def _check_variables(outline: Outline) -> None:
    variables = [each for each in outline.module.scope.variables.values() if each.space == "global"]
    if (size := sum(each.size for each in variables)) > limits.DEVICE_BYTES:
        largest = max(variables, key=lambda each: each.size)
        declared = outline.debug.symbols[largest.name].get(0)
        facts = {"size": size, "name": bare_name(largest.name), "most": limits.DEVICE_BYTES >> 20}
        raise StudentError(
            RawFinding.of("compile-error.too-much-on-device", declared.location if declared else None, **facts)
        )
