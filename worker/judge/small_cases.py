"""Simulates a small case: on the checked build, and then on the optimised one. A pass rests on their race checks."""

from functools import partial

from worker.cudart.experiment import MANY_LAUNCHES, Experiment
from worker.drivers.base import RunResult
from worker.engine import Ending
from worker.judge import budgets, reruns
from worker.judge.case_results import CaseResults, CaseState, Note
from worker.judge.simulated_runs import UNFINISHED, SimulatedRuns
from worker.model.raw_findings import RawFinding
from worker.model.report import EngineName
from worker.simulator.options import MAX_BYTES, MAX_THREADS, THREAD_LIMIT, Budget

_FIRST_LOOK = 20_000
"""Instructions of the checked build for one thread, after which the kernel may well be endless."""
_LONGER_UNOPTIMISED = 100


class SmallCases:
    def __init__(self, results: CaseResults, runs: SimulatedRuns) -> None:
        self._results, self._runs = results, runs
        self._unwatched = 0
        self.gave_up = False

    def judge(self, state: CaseState) -> None:
        runs, budget = self._runs, Budget(budgets.SMALL)
        if runs.has_host_code:
            # Until host code looks at a result it does the same whatever its kernels do, and this is far quicker.
            alone = runs.experiment(state, budget, reruns.WITHOUT_KERNELS)
            if alone.ending is Ending.ENDLESS and not alone.boundary.has_fetched:
                return self._record(state, alone)
        checked, optimised = runs.checked(state, Budget(budgets.SMALL, _FIRST_LOOK), launches=MANY_LAUNCHES), None
        if checked.ending in UNFINISHED:
            if runs.has_host_code and (endless := self._endless_launches(state)):
                runs.keep_findings(state, checked)
                return self._record(state, endless)
            # The optimised build, unwatched, is much the quickest way to learn whether the kernel ends.
            optimised = runs.unwatched(state, Budget(budgets.SMALL, THREAD_LIMIT))
            if optimised.ending in (*UNFINISHED, Ending.ENDLESS):
                runs.keep_findings(state, checked)
                return self._unfinished(state, optimised)
            if checked.ending is Ending.OVER_BUDGET:
                limit = _FIRST_LOOK + _LONGER_UNOPTIMISED * optimised.longest_thread
                checked = runs.checked(state, Budget(budgets.SMALL, limit))
            # The optimiser may have deleted a loop: one that it could sum up, or one that never ends.
            if checked.ending is Ending.TOO_BIG or (checked.ending is Ending.OVER_BUDGET and optimised.is_right):
                runs.keep_findings(state, checked)
                return self._fall_back(state, optimised)
        self._record(state, checked)
        if self._results.is_clean(state, checked):
            # -G splits vector accesses, which hides misalignment, and is not the code whose cost counts.
            optimised = optimised or runs.unwatched(state, budget)
            if optimised.ending not in UNFINISHED:
                self._results.record(state, optimised, EngineName.SIM, only_optimised=True)
        return None

    def _record(self, state: CaseState, run: RunResult, note: Note | None = None) -> None:
        state.update(note=note)
        self._results.record(state, run, EngineName.SIM)

    def _endless_launches(self, state: CaseState) -> RunResult | None:
        """A loop of launches that has had half the budget, and would go on to the limit with its flag as it stands."""
        run = self._runs.experiment(state, Budget(budgets.SMALL // 2, THREAD_LIMIT), Experiment(outlasts_budget=True))
        return run if any(seen.kind in ("time-limit.launches", "time-limit.calls") for seen in run.noticed) else None

    def _fall_back(self, state: CaseState, unwatched: RunResult) -> None:
        """The optimised build is several times shorter, and slow code is not wrong code."""
        optimised = self._runs.checked_as_optimised(state, Budget(budgets.SMALL))
        if optimised.ending is not Ending.TOO_BIG:
            return self._record(state, optimised, Note.CHECKED_AS_OPTIMISED)
        self._record(state, unwatched, Note.NO_RACE_CHECK)
        self._unwatched += 1
        if 2 * self._unwatched >= len(self._results.states("small")):
            return self._give_up(state)
        return self._results.notice(state, [RawFinding.of("not-simulated.races")])

    def _unfinished(self, state: CaseState, optimised: RunResult) -> None:
        if optimised.ending is not Ending.TOO_BIG:
            return self._record(state, optimised)
        rerun = partial(self._runs.experiment, state, Budget(budgets.SMALL))
        if self._runs.has_host_code and (endless := reruns.never_ends(rerun)):
            return self._record(state, endless)
        state.update(note=Note.TOO_MUCH_WORK)
        return self._give_up(state)

    def _give_up(self, state: CaseState) -> None:
        self.gave_up = True
        finding = RawFinding.of("unsupported.too-much-work", threads=MAX_THREADS, mib=MAX_BYTES >> 20)
        self._results.notice(state, [finding])
