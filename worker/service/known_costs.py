"""What each exercise's solution costs on the simulator. It is measured when a judge first asks, and then kept."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

from worker.exercise.revision import Revision
from worker.model.errors import WarpgradeError
from worker.model.results import JudgeResult, SolutionCosts
from worker.service.environment import WorkerEnvironment
from worker.service.job import Job

_SEED = 1
"""Not the course's, so that `exercise verify` and every worker get the same figures."""


class KnownCosts:
    def __init__(self, environment: WorkerEnvironment, measure: Callable[[Job], JudgeResult]) -> None:
        self._environment, self._measure = environment, measure
        self._known: dict[str, SolutionCosts] = {}

    def of(self, revision: Revision) -> SolutionCosts:
        if revision.hash not in self._known:
            self._known[revision.hash] = self._recalled_or_measured(revision)
        return self._known[revision.hash]

    def remember(self, revision: Revision, costs: SolutionCosts) -> None:
        self._known[revision.hash] = costs

    def _recalled_or_measured(self, revision: Revision) -> SolutionCosts:
        kept = self._environment.cache
        settled_by = ("costs", _own_code(), self._environment.toolchain.fingerprint(), revision.hash)
        key = hashlib.sha256("\0".join(settled_by).encode()).hexdigest()
        if kept and (text := kept.get(key)):
            return SolutionCosts.model_validate_json(text)
        judged = self._measure(Job(sources=revision.sources("solution"), revision=revision, seed=_SEED))
        if judged.failure:
            raise WarpgradeError(f"The exercise's solution could not be measured. {judged.failure}")
        if judged.costs is None:  # It does not compile, as in a folder that is still being written.
            return SolutionCosts()
        if kept:
            kept.put(key, judged.costs.model_dump_json().encode())
        return judged.costs


@cache
def _own_code() -> str:
    """It counts the work, and sets the budgets."""
    files = sorted(path for path in Path(__file__).parents[1].rglob("*") if path.suffix in (".py", ".cpp", ".h"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
