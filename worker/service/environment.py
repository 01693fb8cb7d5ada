"""What this machine can grade with."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from platformdirs import user_cache_path

from worker.compile.cache import Cache
from worker.compile.steps import AT_ONCE
from worker.compile.toolchain import Toolchain, find_toolchain
from worker.gpu.access import find_cards, has_driver
from worker.gpu.messages import Card
from worker.model.errors import WarpgradeError
from worker.model.value import Value
from worker.sandbox.folders import remove_abandoned
from worker.sandbox.policy import MIB
from worker.sandbox.priority import give_way
from worker.sandbox.process import why_unavailable
from worker.service.settings import MAX_SIMULATOR_THREADS, WorkerSettings
from worker.simulator.core.library import cpu_level

__all__ = ["cpu_level", "give_way", "has_driver", "why_unavailable"]
CLEAN_UP_SECONDS = 600


class WorkerEnvironment(Value):
    toolchain: Toolchain
    sandboxed: bool
    jail: Path | None = None
    """It stands in for Landlock, for a `JobRunner` with no card."""
    cache: Cache | None = None
    card: Card | None = None
    no_card_because: str | None = None
    chosen_threads: int | None = None
    compilers_at_once: int = AT_ONCE
    simulator_bytes: int | None = None
    """Less address space than usual. What does not fit is then as a case past its budget."""
    slots: int = 1
    """How many jobs this machine grades at once."""

    @property
    def simulator_threads(self) -> int:
        return self.chosen_threads or min(max(1, cores() // self.slots), MAX_SIMULATOR_THREADS)

    def shared_by(self, slots: int) -> Self:
        return self.model_copy(update={"slots": slots})


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0))


def open_environment(settings: WorkerSettings, *, with_card: bool = True) -> WorkerEnvironment:
    """With the first card that opens. Raises WarpgradeError where nothing can be graded or nothing can be confined."""
    for environment in each_environment(settings, with_cards=with_card):
        if environment.card:
            break
    return environment


def each_environment(settings: WorkerSettings, *, with_cards: bool = True) -> Iterator[WorkerEnvironment]:
    """One for each card, whether or not it opens, and at least one."""
    sandboxed = settings.sandbox == "on"
    if sandboxed and (cause := why_unavailable()):
        raise WarpgradeError(
            f"Submissions cannot be confined, because {cause}. Unconfined, a submission can read any file that "
            "this user can. To grade all the same, set WARPGRADE_SANDBOX=off."
        )
    cpu_level()  # Without the core every job would end in an error.
    toolchain = find_toolchain(settings.nvcc)
    # Unconfined, a build may include any file, so nothing that we know settles what it makes.
    cache = _cache(settings) if sandboxed and settings.cache_mib else None
    for found in find_cards(sandboxed=sandboxed) if with_cards else [None]:
        card, cause = (found, None) if isinstance(found, Card) else (None, found)
        yield WorkerEnvironment(
            toolchain=toolchain,
            sandboxed=sandboxed,
            cache=cache,
            card=card,
            no_card_because=cause,
            chosen_threads=settings.simulator_threads,
        )


def _cache(settings: WorkerSettings) -> Cache | None:
    try:
        folder = (settings.cache_dir or user_cache_path("warpgrade")).expanduser().absolute()
    except RuntimeError:  # This user has no home.
        return None
    return Cache(folder=folder / "builds", max_bytes=settings.cache_mib * MIB)


def clean_up(environments: Sequence[WorkerEnvironment]) -> None:
    """Removes students' code that no job needs. Whatever grades for a course calls it every `CLEAN_UP_SECONDS`."""
    remove_abandoned()
    if cache := environments[0].cache:
        cache.remove_expired()


def cards_of(environments: Sequence[WorkerEnvironment]) -> str | None:
    counts = Counter(environment.card.name for environment in environments if environment.card)
    return ", ".join(f"{count} of {name}" if count > 1 else name for name, count in counts.items()) or None
