"""Simulates a large or full-size case: with every check if it fits their budget, and else for its outputs and bounds.

Only where it does not finish either is the exercise's solution consulted, to learn whose fault that is.
"""

from functools import partial

from worker.drivers.base import RunResult
from worker.engine import Ending
from worker.judge import budgets, reruns
from worker.judge.case_results import CaseResults, CaseState, Note, Unjudged
from worker.judge.simulated_runs import UNFINISHED, SimulatedRuns
from worker.judge.solution_costs import AskCosts
from worker.model.findings import Code
from worker.model.raw_findings import RawFinding
from worker.model.report import EngineName
from worker.model.results import SolutionCosts
from worker.simulator.options import THREAD_LIMIT, Budget

_OUTPUTS = {Code.WRONG_OUTPUT, Code.OUTPUT_NOT_WRITTEN}
_RACES = {Code.DATA_RACE, Code.WARP_RACE, Code.BARRIER_DIVERGENCE, Code.ORDER_DEPENDENT}


class LargeCases:
    def __init__(self, results: CaseResults, runs: SimulatedRuns, costs: AskCosts, *, has_card: bool) -> None:
        self._results, self._runs, self._costs, self._has_card = results, runs, costs, has_card
        self._work_left = budgets.OUTPUTS
        self._is_slow = False

    def judge(self, state: CaseState) -> None:
        errors, is_full, budget = self._results.errors(), state.case.size == "full", Budget(budgets.RACE_CHECK)
        if is_full and errors:  # It has failed already, and only its output points are in question.
            return self._outputs_alone(state, may_check=False)
        if is_full and not budgets.may_be_checked(self._runs.check_costs, partial(self._runs.size_of, state)):
            return self._outputs_alone(state, may_check=True)
        # Explaining the same race over again at this size would take longer than all the rest.
        is_explained = bool(errors & _RACES)
        checked = self._runs.checked(state, budget, checks_ordering=not is_explained)
        if checked.ending in UNFINISHED:
            self._runs.keep_findings(state, checked)
            return self._outputs_alone(state, may_check=not self._results.errors() & _RACES)
        self._results.record(state, self._without_repeats(checked) if is_explained else checked, EngineName.SIM)
        # What the optimised build adds is misalignment and wrong outputs, and a card shows both.
        if self._results.is_clean(state, checked) and not (is_full and self._has_card):
            optimised = self._runs.unwatched(state, budget)
            if optimised.ending not in UNFINISHED:
                self._record_optimised(state, optimised, only_optimised=True)
        return None

    def _outputs_alone(self, state: CaseState, *, may_check: bool) -> None:
        """With a card too, which would not notice a stray read, and must not be given a deadlock."""
        # Many a solution is long at full size. Code that is long before that is soon held against the solution.
        self._is_slow |= state.case.size == "large"
        first_try = max(budgets.RACE_CHECK, 0 if self._is_slow else min(budgets.for_the_solution(), self._work_left))
        run = self._runs.unwatched(state, Budget(first_try))
        if run.ending is Ending.TOO_BIG:
            if (longer := self._longer_run(state, run, first_try)) is None:
                return
            run = longer
        self._work_left -= run.work
        if may_check and run.ending is Ending.FINISHED and budgets.HEADROOM * run.work <= budgets.RACE_CHECK:
            checked = self._runs.checked_as_optimised(state, Budget(budgets.RACE_CHECK))
            if checked.ending not in UNFINISHED:
                state.update(note=Note.CHECKED_AS_OPTIMISED)
                self._record_optimised(state, checked)
                return
        if may_check and run.ending is Ending.FINISHED:
            state.update(note=Note.NO_RACE_CHECK)
            if state.case.size == "large":  # At full size that is so for many a solution, and the note is enough.
                self._results.notice(state, [RawFinding.of("not-simulated.races")])
        self._record_optimised(state, run)

    def _longer_run(self, state: CaseState, run: RunResult, tried: int) -> RunResult | None:
        """A run that settles the case. Where there is none, the case is left unjudged."""
        name, costs = state.result.name, self._costs()
        if name in costs.beyond_simulator:
            self._runs.keep_findings(state, run)
            state.leave(Unjudged.NO_ENGINE if name in costs.beyond_every_engine else Unjudged.NEEDS_CARD)
            return None
        finished, solution_work, most = self._finished(costs), costs.work.get(name, 0), self._work_left
        largest = max(costs.work.get(each.result.name, 0) for each in self._results.states())
        is_hopeless = bool(solution_work) and budgets.outgrows(finished, largest, budgets.HOPELESS)
        if is_hopeless or budgets.outgrows(finished, solution_work, budgets.HEADROOM * budgets.OUTPUTS):
            most = min(most, budgets.for_a_better_method(solution_work))
        if most > tried:
            run = self._runs.unwatched(state, Budget(most))
            if run.ending is not Ending.TOO_BIG:
                return run
        self._work_left -= run.work

        if is_hopeless:
            times = max(finished).work // max(finished).solution_work
            return self._past_the_limit(state, run, "time-limit.growth", times=times, most=budgets.HOPELESS)
        if solution_work and budgets.is_runaway(finished, solution_work, run.longest_thread):
            return self._past_the_limit(state, run, "time-limit.runaway", instructions=run.longest_thread)
        rerun = partial(self._runs.experiment, state, Budget(budgets.RACE_CHECK))
        if self._runs.has_host_code and (endless := reruns.never_ends(rerun)):
            return endless
        self._runs.keep_findings(state, run)
        state.leave(Unjudged.TOO_SLOW)
        return None

    def _finished(self, costs: SolutionCosts) -> list[budgets.FinishedCase]:
        return [
            budgets.FinishedCase(solution_work, state.work, state.longest_thread)
            for state in self._results.states()
            if state.work and (solution_work := costs.work.get(state.result.name))
        ]

    def _past_the_limit(self, state: CaseState, run: RunResult, kind: str, **facts: int) -> RunResult:
        """A run that stops its first long thread shows which loop to blame."""
        stopped = self._runs.unwatched(state, Budget(budgets.RACE_CHECK, THREAD_LIMIT))
        loop = next((seen for seen in stopped.noticed if seen.code is Code.TIME_LIMIT), None)
        run.noticed.append(RawFinding.of(kind, *((loop.location, *loop.related) if loop else ()), **facts))
        run.ending = Ending.ENDLESS
        return run

    def _record_optimised(self, state: CaseState, run: RunResult, **facts: bool) -> None:
        if not run.is_right:  # The optimiser takes there to be no race.
            self._results.blame_races(state)
        self._results.record(state, self._without_repeats(run), EngineName.SIM, **facts)

    def _without_repeats(self, run: RunResult) -> RunResult:
        """Without the checks, a wrong output would seem to have no cause, though a smaller case has shown one."""
        if self._results.errors() & _OUTPUTS:
            run.noticed = [seen for seen in run.noticed if seen.code not in _OUTPUTS]
        return run
