"""The steps of a run that a report shows: the first, the last, and those that race."""

from collections import deque
from dataclasses import dataclass

from worker.model.report import TimelineStep
from worker.model.source import Location

_FIRST_STEPS, _LAST_STEPS = 20, 10


@dataclass(eq=False, slots=True)
class Entry:
    """A call, a graph's node or an access by the host. Its fields are those of `TimelineStep`."""

    number: int
    call: str
    location: Location | None
    detail: str = ""
    error: str | None = None
    stream: str | None = None
    is_wait: bool = False
    waits_for: tuple[int, ...] = ()
    position: int | None = None
    """Among all the steps, once it is one."""


class Timeline:
    def __init__(self) -> None:
        self._kept: list[Entry] = []
        self._last: deque[Entry] = deque(maxlen=_LAST_STEPS)
        self._count = 0

    def add(self, entry: Entry) -> None:
        if entry.position is None:
            entry.position, self._count = self._count, self._count + 1
            (self._kept if entry.position < _FIRST_STEPS else self._last).append(entry)

    def keep(self, entry: Entry) -> None:
        self.add(entry)
        self._kept.append(entry)

    def steps(self) -> tuple[TimelineStep, ...]:
        steps, expected = [], 0
        for position, entry in sorted({each.position or 0: each for each in (*self._kept, *self._last)}.items()):
            if position > expected:
                steps.append(TimelineStep(detail=f"{position - expected:,} more"))
            shown = {name: getattr(entry, name) for name in TimelineStep.model_fields if name not in ("file", "line")}
            file, line = entry.location or (None, None)
            steps.append(TimelineStep(file=file, line=line, **shown))
            expected = position + 1
        return tuple(steps)
