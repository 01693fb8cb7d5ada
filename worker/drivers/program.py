"""Runs a whole program from its first initialiser to its exit."""

from worker.cudart import diagnosis, serving
from worker.cudart.context import Context
from worker.cudart.errors import Halt
from worker.cudart.experiment import Experiment
from worker.cudart.process import Garbled, Gone, HostProcess
from worker.cudart.program import HostProgram
from worker.drivers.base import RunResult
from worker.engine import Ending, Engine
from worker.model.findings import Severity
from worker.model.raw_findings import RawFinding


def run_program(program: HostProgram, engine: Engine) -> RunResult:
    """It has finished if the program has ended by itself, with whatever status."""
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

    # A program runs once, so we cannot learn whether garbage in an array that it fetched made any difference.
    fetched = (each for errors in context.fetched_garbage.values() for each in errors.values())
    noticed = [*context.journal.noticed, *(each.but(severity=Severity.WARNING) for each in fetched)]
    noticed = [diagnosis.explained(context, seen, set()) for seen in noticed]
    if halt.ending is Ending.FINISHED:
        noticed += (leak.but(severity=Severity.NOTE) for leak in diagnosis.leaks(context))
    return RunResult(halt.ending, noticed, timeline=context.journal.timeline)
