"""Calls an exercise's harness for one case on one engine."""

import hashlib
import json
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from worker.cudart.experiment import Experiment
from worker.drivers.arguments import Interface
from worker.drivers.base import RunResult, StartDriver
from worker.drivers.case_run import CaseOver, CaseRun
from worker.engine import Ending, Engine, NoRoom
from worker.exercise.settings import Case
from worker.harness import Trial
from worker.judge.compare import Comparison
from worker.judge.request import JudgeRequest
from worker.model.errors import ExerciseError
from worker.model.raw_findings import RawFinding

_FILE = "harness.py"
_BROKEN = f"The exercise is broken: {_FILE}"
_AS_IT_IS = Experiment()


class HarnessRunner:
    def __init__(self, request: JudgeRequest, start: StartDriver, interface: Interface) -> None:
        self._seed, self._start, self._interface = request.seed, start, interface
        self._data, self.data_read = request.data, set[str]()
        self.has_host_code = request.settings.has_host_code
        names: dict[str, Any] = {"__name__": "harness"}
        with _blaming_harness():
            exec(compile(request.harness, _FILE, "exec", dont_inherit=True), names)
        if not callable(names.get("run")):
            raise ExerciseError(f"{_BROKEN} defines no run(trial, ...).")
        self._harness: Callable[..., None] = names["run"]
        self._line: int | None = getattr(getattr(self._harness, "__code__", None), "co_firstlineno", None)

    def run_case(
        self, case: Case, engine: Engine, experiment: Experiment = _AS_IT_IS, *, variant: int = 0
    ) -> RunResult:
        """Each variant has other random numbers."""
        # By parameters and not by position, so that adding a case changes no other. Hashed, so that a
        # visible case's numbers say nothing about a hidden one's.
        identity = json.dumps([self._seed + variant, case.params, case.hidden], sort_keys=True)
        engine.reset()
        rng = np.random.default_rng(int.from_bytes(hashlib.sha256(identity.encode()).digest()))
        with closing(self._start(engine, experiment)) as driver:
            run = CaseRun(driver, self._interface)
            try:
                with _blaming_harness(self._line, case), np.errstate(all="ignore"):
                    self._harness(Trial(run, Comparison(run), rng, self._read), **case.params)
            except ExerciseError:
                if not run.unread_statuses:  # Otherwise the program has said itself that its output is of no use.
                    raise
            except CaseOver as over:
                if isinstance(over.__cause__, NoRoom | MemoryError):
                    return RunResult(Ending.TOO_BIG)
                if over.__cause__:
                    raise over.__cause__ from None
            if run.unread_statuses and run.result.is_right and run.result.ending is Ending.FINISHED:
                run.fail(RawFinding.of("host-crash.status", status=run.unread_statuses[0]))
            driver.finish(result := run.result)
        if result.ending is Ending.FINISHED and not (result.runs and result.compared):
            raise ExerciseError(f"{_BROKEN} must run the student's code and expect something of it.")
        return result

    def _read(self, name: str) -> bytes:
        if name not in self._data:
            raise ExerciseError(f"data/ has no file called {name!r}")
        self.data_read.add(name)
        return self._data[name]


@contextmanager
def _blaming_harness(entry_line: int | None = None, case: Case | None = None) -> Iterator[None]:
    """Where a case's params do not fit `run`, no line of it runs, and its first is to blame."""
    try:
        yield
    except SyntaxError as error:
        raise ExerciseError(f"{_BROKEN}, line {error.lineno}: {error.msg}") from None
    except Exception as error:
        if case and case.size != "small" and isinstance(error, MemoryError):
            raise CaseOver from error
        frames = traceback.extract_tb(error.__traceback__)
        line = next((frame.lineno for frame in reversed(frames) if frame.filename == _FILE), entry_line)
        place = f", line {line}" if line else ""
        cause = str(error) if isinstance(error, ExerciseError) else f"{type(error).__name__}: {error}"
        message = f"{_BROKEN}{place}: {cause}"
        if case and case.hidden:  # An exception quotes what it could not parse, and the student chooses that.
            raise ExerciseError(f"{_BROKEN}{place} fails in a hidden case.", for_staff=message) from None
        raise ExerciseError(message) from None
