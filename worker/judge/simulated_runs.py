"""One run of a case on the simulator, in each of the ways that the judge needs."""

from dataclasses import replace
from functools import partial

from worker.cudart.experiment import Experiment
from worker.drivers.base import RunResult
from worker.engine import POISON, Ending
from worker.judge import reruns
from worker.judge.case_results import CaseResults, CaseState
from worker.judge.harness_runner import HarnessRunner
from worker.model.findings import Code
from worker.model.raw_findings import Reach
from worker.simulator.options import Budget, Options
from worker.simulator.remote import SimulatorEngine

UNFINISHED = (Ending.OVER_BUDGET, Ending.TOO_BIG)


class SimulatedRuns:
    def __init__(
        self, results: CaseResults, harness: HarnessRunner, checked: SimulatorEngine, optimised: SimulatorEngine
    ) -> None:
        self._results, self._harness, self._checked, self._optimised = results, harness, checked, optimised
        self.has_host_code = harness.has_host_code
        self.backwards = False
        self.check_costs: dict[int, int] = {}
        """What the unoptimised build has spent, by the bytes of a case's buffers."""

    def checked(
        self, state: CaseState, budget: Budget, *, checks_ordering: bool = True, launches: int | None = None
    ) -> RunResult:
        """The unoptimised build, which alone follows undefined values."""
        run = self._run(state, self._checked, Options(checks_ordering, self.backwards, budget, launches=launches))
        self.check_costs[run.bytes_placed] = run.work
        if run.ending not in UNFINISHED:
            run.noticed += reruns.garbage_that_matters(run, partial(self._rerun, state, self._checked, budget))
            self._clear_garbage_of_blame(state, run, budget)
        return _without_arrays(run)

    def size_of(self, state: CaseState) -> int:
        """The bytes of the buffers that the harness makes before any kernel runs."""
        return self._run(state, self._checked, Options(False, budget=Budget(0))).bytes_placed

    def checked_as_optimised(self, state: CaseState, budget: Budget) -> RunResult:
        options = Options(True, self.backwards, budget, checks_unfinished=False)
        return _without_arrays(self._run(state, self._optimised, options))

    def unwatched(self, state: CaseState, budget: Budget) -> RunResult:
        """The optimised build, for its outputs, its bounds and its counts."""
        # Counts come from the one schedule, wherever the case stands in the list.
        options = Options(False, self.backwards and not state.is_counted, budget, state.is_counted)
        run = self._run(state, self._optimised, options)
        if run.ending is Ending.TOO_BIG and options.profiles and run.work < budget.work:  # Too many accesses to count.
            options = replace(options, profiles=False)
            run = self._run(state, self._optimised, options)
        if run.ending is Ending.FINISHED:
            state.work, state.longest_thread = run.work, run.longest_thread
            if options.profiles:
                host = run.usage.cost() if run.usage else None
                state.profile = self._optimised.profile(state.result.name).model_copy(update={"host": host})
        return _without_arrays(run)

    def experiment(self, state: CaseState, budget: Budget, experiment: Experiment) -> RunResult:
        return self._rerun(state, self._optimised, budget, experiment)

    def keep_findings(self, state: CaseState, unfinished: RunResult) -> None:
        self._results.notice(state, [seen for seen in unfinished.noticed if seen.code is not Code.TIME_LIMIT])

    def _run(self, state: CaseState, simulator: SimulatorEngine, options: Options) -> RunResult:
        simulator.configure(options)
        run = self._harness.run_case(state.case, simulator)
        simulator.reset()
        return run

    def _rerun(
        self, state: CaseState, simulator: SimulatorEngine, budget: Budget, experiment: Experiment, poison: int = POISON
    ) -> RunResult:
        simulator.configure(Options(False, self.backwards, budget, poison=poison))
        run = self._harness.run_case(state.case, simulator, experiment)
        simulator.reset()
        return run

    def _clear_garbage_of_blame(self, state: CaseState, run: RunResult, budget: Budget) -> None:
        """A branch on unwritten memory is no cause of a wrong output that is the same whatever that memory holds."""
        steering = {seen.kind for seen in run.noticed if Reach.CONTROL in seen.reach}
        if run.is_right or steering != {"uninitialized-read.memory"}:
            return
        others = (self._rerun(state, self._checked, budget, Experiment(), poison) for poison in (0, 0xFB))
        if all(reruns.outputs(each) == reruns.outputs(run) for each in others):
            run.noticed = [seen.given(ignores_garbage=True) for seen in run.noticed]


def _without_arrays(run: RunResult) -> RunResult:
    """The next run of a full-size case needs the room."""
    run.given, run.compared = [], []
    return run
