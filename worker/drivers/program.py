"""Runs a whole program from its first initialiser to its exit."""

from worker.cudart import diagnosis, serving
from worker.cudart.context import Context
from worker.cudart.errors import Halt
from worker.cudart.experiment import Experiment
from worker.cudart.process import Garbled, Gone, HostProcess
from worker.cudart.program import HostProgram
from worker.cudart.refusals import could_follow
from worker.drivers.base import RunResult
from worker.engine import Ending, Engine
from worker.model.findings import Severity
from worker.model.raw_findings import RawFinding


def run_program(program: HostProgram, engine: Engine) -> tuple[RunResult, list[RawFinding]]:
    """It has finished if the program has ended by itself. The list replaces its findings unless the status is 0."""
    context = Context(program, engine, HostProcess(program.launcher, program.limits.host_bytes), Experiment())
    try:
        serving.serve(context)
        raise Garbled  # Only an exercise's host code is ever idle.
    except Gone:
        halt = Halt(Ending.FINISHED)
    except Garbled:
        halt = Halt.because("host-crash.garbled")
    except serving.STOPS as stop:
        halt = serving.halt_for(context, stop)
    context.printer.flush_at_a_stop()
    if halt.finding:
        context.journal.note(halt.finding)
    if halt.ending is Ending.TOO_BIG:
        context.journal.note(RawFinding.of("unsupported.program-too-big"))
    has_stopped = halt.ending is not Ending.FINISHED
    noticed, if_failed = (_findings(context, halt, has_failed=has_failed) for has_failed in (has_stopped, True))
    return RunResult(halt.ending, noticed, timeline=context.journal.timeline), if_failed


def _findings(context: Context, halt: Halt, *, has_failed: bool) -> list[RawFinding]:
    # A program runs once, so we cannot learn whether garbage in an array that it fetched made any difference.
    fetched = (each for errors in context.fetched_garbage.values() for each in errors.values())
    noticed = [*context.noticed(has_failed=has_failed), *(each.but(severity=Severity.WARNING) for each in fetched)]
    if refused := context.past_limit:
        has_gone_on = refused.was_tried_again or context.participation.launches > refused.launches
        # With more memory it would have gone another way, so nothing that followed is held against it.
        if has_failed or not has_gone_on or could_follow(each for each in noticed if each not in refused.noticed):
            return [*(diagnosis.explained(context, each, set()) for each in refused.noticed), refused.finding]
    noticed = [diagnosis.explained(context, seen, set()) for seen in noticed]
    if halt.ending is Ending.FINISHED:
        noticed += (leak.but(severity=Severity.NOTE) for leak in diagnosis.leaks(context))
    return noticed
