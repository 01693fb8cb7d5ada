"""Runs a case by starting the exercise's program, in a folder that holds only the harness's files."""

from collections.abc import Sequence

from worker.cudart import crashes, diagnosis, scratch, serving
from worker.cudart.context import Context
from worker.cudart.errors import Halt
from worker.cudart.experiment import Boundary, Experiment
from worker.cudart.launcher import ExitInfo, ProgramLauncher
from worker.cudart.process import Garbled, Gone, HostProcess, Stuck
from worker.cudart.program import HostProgram
from worker.drivers.base import Driver, Exited, RunResult
from worker.engine import MAX_PRINTED, Buffer, Ending, Engine, Outcome
from worker.model.errors import ExerciseError
from worker.model.findings import Severity
from worker.model.raw_findings import RawFinding


class ProgramDriver(Driver):
    uses = "run()"

    def __init__(self, program: HostProgram, launcher: ProgramLauncher, engine: Engine, experiment: Experiment) -> None:
        super().__init__(engine)
        self._program, self._launcher, self._boundary = program, launcher, Boundary(experiment)
        self._contexts: list[Context] = []
        self._leaks: list[RawFinding] = []

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        raise ExerciseError("a program takes no buffers; give run() arguments, standard input or files")

    allocate_on_host = allocate

    def run(self, arguments: Sequence[str], stdin: bytes, files: dict[str, bytes]) -> tuple[Outcome, Exited | None]:
        if self._contexts:
            self.engine.reset()
        scratch.fill(folder := self._launcher.prepare(arguments), stdin, files)
        process = HostProcess(self._launcher, self._program.limits.host_bytes)
        try:
            self._contexts.append(context := Context(self._program, self.engine, process, self._boundary.experiment))
            context.boundary, context.journal.is_called_by_exercise = self._boundary, self._program.build.has_our_code
            halt = self._serve(context)
        finally:
            remains = process.end()
        halt = crashes.past_a_limit(remains, self._program.limits) or halt or _ending(remains)
        if halt.finding:
            context.journal.note(halt.finding)
        exited = None
        if halt.ending is Ending.FINISHED and remains.status is not None:
            # The system frees it all. What the exercise's own code leaves is not the student's to hear of.
            self._leaks += (leak.but(severity=Severity.NOTE) for leak in diagnosis.leaks(context) if leak.location)
            exited = Exited(remains.stdout, remains.stderr, remains.status, scratch.contents(folder))
        return Outcome(halt.ending, (), remains.printed, context.longest_thread, work=context.work_done), exited

    def finish(self, result: RunResult) -> None:
        if not self._contexts:
            return
        last = self._contexts[-1]
        result.noticed = [
            *(
                diagnosis.explained(each, seen, set())
                for each in self._contexts
                for seen in each.noticed(result.noticed)
            ),
            *self._leaks,
            *(diagnosis.explained(last, seen, set()) for seen in result.noticed),
        ]
        result.fetched_garbage = {
            at: [diagnosis.explained(context, seen, set()) for seen in errors.values()]
            for context in self._contexts
            for at, errors in context.fetched_garbage.items()
        }
        result.printed, result.boundary = result.printed[-MAX_PRINTED:], self._boundary
        result.timeline, result.usage, result.is_of_program = last.journal.timeline, last.usage, True
        result.expected_hash = hash(tuple(expected.tobytes() for _, expected, _ in result.compared))
        if not any(context.participation.launches for context in self._contexts):
            result.left_to_host = RawFinding.of("computed-on-host.no-launch")
        # What a kernel prints reaches the output without being fetched.
        if self._boundary.has_fetched and not any(context.bytes_printed for context in self._contexts):
            result.host_output_bytes = result.bytes_compared

    def _serve(self, context: Context) -> Halt | None:
        """None once the program has ended as it may."""
        has_returned = not self._program.build.has_our_main
        while True:
            try:
                try:
                    serving.serve(context)
                except Halt as halt:
                    if not halt.finding or halt.finding.kind != "host-crash.exit" or context.journal.locations:
                        raise
                    has_returned = True  # None of the student's functions is on the stack.
                    context.process.resume(0)
                    continue
                raise Garbled  # Only host code that has an entry is ever idle.
            except serving.STOPS as stop:
                return serving.halt_for(context, stop)
            except Gone:
                context.journal.begin("", ())
                self._launcher.wait()
                return None if has_returned else Halt.because("host-crash.no-return")
            except (Stuck, Garbled) as silence:
                context.journal.begin("", ())
                return Halt.because("time-limit.stuck" if isinstance(silence, Stuck) else "host-crash.garbled")


def _ending(remains: ExitInfo) -> Halt:
    if remains.status is None:
        return Halt.because("time-limit.stuck")
    return Halt(Ending.FINISHED) if remains.status >= 0 else Halt.because("host-crash.killed")
