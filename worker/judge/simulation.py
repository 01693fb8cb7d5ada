"""The simulator's part of a judgement: each case on the checked build, then on the optimised one."""

from worker.judge.docket import Docket, Listing
from worker.judge.engine import Ending
from worker.judge.runner import HarnessRunner
from worker.judge.sitting import Sitting
from worker.report.causes import Noticed
from worker.report.findings import Code, Finding, Severity
from worker.report.model import CaseStatus, EngineName
from worker.simulate.engine import WORK, WORK_IF_OPTIONAL, Options, Simulator

_UNFINISHED = (Ending.OVER_BUDGET, Ending.TOO_BIG)
_ONLY_OPTIMISED = " This shows only once the compiler has optimised the code."


class Simulation:
    def __init__(self, docket: Docket, harness: HarnessRunner, checked: Simulator, optimised: Simulator) -> None:
        self._docket, self._harness, self._checked, self._optimised = docket, harness, checked, optimised

    def run(self, *, flipped: bool = False) -> None:
        for position, listing in enumerate(self._docket.listings("small", "large")):
            # Locks and tickets order accesses by the schedule that ran, so the cases alternate between two.
            self._case(listing, backwards=bool(position % 2) != flipped)
            if Code.TIME_LIMIT in self._docket.errors():
                return

    def _case(self, listing: Listing, *, backwards: bool) -> None:
        docket, is_large = self._docket, listing.case.size == "large"

        def sit(simulator: Simulator, *, checks_ordering: bool) -> Sitting:
            # A submission that has failed needs the large case only for its output points.
            checks_ordering &= not (is_large and docket.errors())
            simulator.options = Options(checks_ordering, backwards, WORK_IF_OPTIONAL if is_large else WORK)
            sitting = self._harness.sit(listing.case, simulator)
            simulator.reset()
            return sitting

        checked = sit(self._checked, checks_ordering=True)
        if checked.ending in _UNFINISHED:
            self._fall_back(listing, checked, sit(self._optimised, checks_ordering=True))
        elif checked.ending is Ending.UNSUPPORTED:
            self._unsupported(listing, checked)
        else:
            docket.record(listing, checked, EngineName.SIM)
            is_clean = all(seen.finding.severity is not Severity.ERROR for seen in checked.noticed)
            if listing.result.status is CaseStatus.RIGHT and is_clean:
                self._confirm(listing, sit(self._optimised, checks_ordering=False))

    def _confirm(self, listing: Listing, optimised: Sitting) -> None:
        """-G splits vector accesses, which hides misalignment, and is not the code whose cost counts."""
        listing.counts = optimised.counts
        if optimised.ending is Ending.UNSUPPORTED:
            self._unsupported(listing, optimised)
        elif optimised.ending not in _UNFINISHED:
            self._docket.record(listing, optimised, EngineName.SIM, _ONLY_OPTIMISED)

    def _fall_back(self, listing: Listing, checked: Sitting, optimised: Sitting) -> None:
        """The optimised build is several times shorter, and slow code is not wrong code."""
        docket = self._docket
        found_so_far = [seen for seen in checked.noticed if seen.finding.code is not Code.TIME_LIMIT]
        if optimised.ending is Ending.UNSUPPORTED:
            self._unsupported(listing, optimised)
        elif optimised.ending not in _UNFINISHED:
            docket.record(listing, optimised, EngineName.SIM)
            listing.counts = optimised.counts
            listing.update(note="Too long to check unoptimised, so checked as optimised.")
        elif listing.case.size == "small" and checked.ending is Ending.OVER_BUDGET:
            docket.record(listing, checked, EngineName.SIM)
            return
        else:
            docket.skip(listing, "Too big to simulate.")
            found_so_far.append(Noticed(finding=_too_big(is_optional=listing.case.size == "large")))
        docket.notice(listing, found_so_far)

    def _unsupported(self, listing: Listing, sitting: Sitting) -> None:
        self._docket.skip(listing, "The simulator cannot run this kernel.")
        self._docket.notice(listing, sitting.noticed)


def _too_big(*, is_optional: bool) -> Finding:
    return Finding(
        code=Code.NOT_SIMULATED if is_optional else Code.UNSUPPORTED,
        severity=Severity.NOTE,
        title="a large case was not simulated" if is_optional else "too much work to simulate",
        message="Your kernel does more work on this case than the simulator follows, so it was not checked to the end.",
        hint="This costs you no points." if is_optional else "This is not a zero. Staff will grade it.",
    )
