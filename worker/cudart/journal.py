"""What one run of host code has done so far, and what was wrong with it."""

from collections.abc import Collection, Iterable

from worker.cudart.refusals import depends_on_the_machine
from worker.cudart.timeline import Entry, Timeline
from worker.model.raw_findings import AFTERWARDS, RawFinding
from worker.model.report import TimelineStep
from worker.model.source import Location

_MAX_NOTICED = 100
_WITHIN_A_CALL = 1 << 40


class Journal:
    def __init__(self) -> None:
        self.calls = 0
        self.entry = Entry(0, "", None)
        """The call in hand."""
        self.locations: tuple[Location, ...] = ()
        """The student's lines that led to it, innermost first."""
        self.is_called_by_exercise = False
        """Then an error with none of the student's lines on the stack is put on the last that was."""
        self._last_location: Location | None = None
        self._noticed: dict[object, RawFinding] = {}
        self._attempts: dict[object, list[object]] = {}
        self._timeline = Timeline()

    @property
    def name(self) -> str:
        return self.entry.call

    @name.setter
    def name(self, name: str) -> None:
        self.entry.call = name

    @property
    def location(self) -> Location | None:
        return next(iter(self.locations), None)

    @property
    def now(self) -> int:
        return self.calls * _WITHIN_A_CALL

    @property
    def timeline(self) -> tuple[TimelineStep, ...]:
        return self._timeline.steps()

    def noticed(self, without: Collection[object] = ()) -> list[RawFinding]:
        """`without` has keys from `note`."""
        return [finding for key, finding in self._noticed.items() if key not in without]

    def begin(self, name: str, locations: tuple[Location, ...]) -> None:
        self.calls, self.locations = self.calls + 1, locations
        self.entry = Entry(self.calls, name, self.location)
        self._last_location = self.location or self._last_location

    def step(self, detail: str, error: str | None = None) -> None:
        """The call in hand belongs in the timeline."""
        self.entry.detail, self.entry.error = detail, error
        self._timeline.add(self.entry)

    def aside(self, name: str, location: Location | None, detail: str) -> Entry:
        """Something that the host does besides the call in hand."""
        self.calls += bool(self.name)  # A signal between two calls has been counted.
        return Entry(self.calls, name, location, detail)

    def note(
        self, finding: RawFinding, *, has_effects: bool = True, attempt: object = None, entries: Iterable[Entry] = ()
    ) -> object:
        """About the call in hand. Only what has effects can be the cause of a later finding. Gives its key."""
        known = len(self._noticed)
        key = self._add(finding.but(time=self.now if has_effects else AFTERWARDS + 1))
        for entry in entries if len(self._noticed) > known else ():
            self._timeline.keep(entry)
        if attempt is not None:
            self._attempts.setdefault(attempt, []).append(key)
        return key

    def absorb(self, noticed: Iterable[RawFinding]) -> None:
        """What an engine found during the call in hand, by its own count of time."""
        start = self.now
        for seen in noticed:
            time, since = start + min(seen.time, _WITHIN_A_CALL - 1), seen.since and start + seen.since
            self._add(seen.but(time=time, since=since))

    def forgive(self, attempt: object) -> None:
        for key in self._attempts.pop(attempt, ()):
            self._noticed.pop(key, None)

    def _add(self, seen: RawFinding) -> object:
        location = seen.location or self.location
        if not location and self._last_location and self.is_called_by_exercise and seen.is_error:
            location, seen = self._last_location, seen.given(is_in_exercise=True)
        nature = seen.code, seen.severity, seen.time > AFTERWARDS, depends_on_the_machine(seen)
        key = (nature, location, seen.subject, frozenset(seen.reach))
        if key not in self._noticed and (len(self._noticed) < _MAX_NOTICED or not self._has(seen)):
            self._noticed[key] = seen.placed(location, *seen.related, *self.locations)
        return key

    def _has(self, seen: RawFinding) -> bool:
        return any((other.code, other.severity) == (seen.code, seen.severity) for other in self._noticed.values())
