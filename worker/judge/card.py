"""Runs the cases on the GPU, after the simulator."""

from worker.engine import Ending, Engine
from worker.judge.case_results import CaseResults, CaseState, Note
from worker.judge.harness_runner import HarnessRunner
from worker.model.errors import WarpgradeError
from worker.model.findings import Code
from worker.model.report import CaseStatus, EngineName

_HARMLESS = {Code.WRONG_OUTPUT, Code.OUTPUT_NOT_WRITTEN, Code.INPUT_MODIFIED}
_LEFT_TO_LUCK = {
    Code.DATA_RACE,
    Code.WARP_RACE,
    Code.STREAM_RACE,
    Code.ORDER_DEPENDENT,
    Code.BARRIER_DIVERGENCE,
    Code.WARP_MASK,
}


def is_safe_for_a_card(results: CaseResults) -> bool:
    """After a memory or synchronisation error, a lucky run would earn nothing and a deadlock would hold the card.

    A case that stopped counts even where the exercise has made its finding a warning. So does a race in a file that has
    failed, whose other cases would be right or wrong on a card by luck.
    """
    if results.has_failed() and results.codes() & _LEFT_TO_LUCK:
        return False
    return results.errors() <= _HARMLESS and all(s.result.status is not CaseStatus.STOPPED for s in results.states())


def run_on_card(results: CaseResults, harness: HarnessRunner, engine: Engine) -> None:
    had_failed = results.has_failed()
    for state in results.states():
        if not _is_for_the_card(results, state, had_failed=had_failed):
            continue
        run = harness.run_case(state.case, engine)
        if run.ending is Ending.TOO_BIG:
            raise WarpgradeError("The judge ran out of memory while it moved data to or from the GPU.")
        if not state.result.engines:
            state.update(note=Note.CARD_ALONE if state.unjudged else None)
        results.record(state, run, EngineName.GPU)
        if run.ending is Ending.UNSUPPORTED:
            for unjudged in results.states():
                if unjudged.result.status is CaseStatus.NOT_RUN:
                    results.skip(unjudged, Note.UNSUPPORTED)
        if run.ending is not Ending.FINISHED:  # The context is of no use after a fault.
            return
        del run  # The next case needs the room.


def _is_for_the_card(results: CaseResults, state: CaseState, *, had_failed: bool) -> bool:
    is_full = state.case.size == "full"
    if state.result.engines:
        return not is_full or state.result.status is CaseStatus.RIGHT
    # A file that the simulator has failed earns the same with a card as without.
    if had_failed or (state.unjudged and not state.unjudged.is_for_a_card):
        return False
    if is_full and not results.has_earned_full_size():
        results.skip(state, Note.OTHERS_FIRST)
        return False
    return True
