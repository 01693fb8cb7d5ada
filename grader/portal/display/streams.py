"""Host code's steps in lanes, one for the host and one for each stream, with the two sides of each race marked."""

from collections.abc import Sequence
from dataclasses import dataclass

from worker.model.findings import Finding, StreamOperation
from worker.model.report import TimelineStep


@dataclass(frozen=True)
class RaceSide:
    race: int
    """From 1, in the order of the findings."""
    own: StreamOperation
    other: StreamOperation


@dataclass(frozen=True)
class Row:
    step: TimelineStep
    lane: int
    awaited: tuple[TimelineStep, ...]
    """Those that it waits for, as far as they are shown."""
    sides: tuple[RaceSide, ...]
    unfinished: frozenset[int]
    """The lanes of earlier steps that may still be running here, and that a step still to come races with."""


@dataclass(frozen=True)
class StreamPicture:
    lanes: list[str | None]
    """None is the host's."""
    rows: list[Row]
    races: list[Finding]


def picture(steps: Sequence[TimelineStep], findings: Sequence[Finding]) -> StreamPicture | None:
    """None where one stream does everything, with no race: a list says that as well."""
    numbered = {step.number: step for step in steps if step.number is not None}
    races = [
        each for each in findings if len(each.operations) == 2 and all(o.step in numbered for o in each.operations)
    ]
    lanes = list(dict.fromkeys([None, *(step.stream for step in steps)]))
    if len(lanes) <= 2 and not races:
        return None

    def lane(step: TimelineStep) -> int:
        return 0 if step.is_wait else lanes.index(step.stream)

    sides = [
        RaceSide(number, own, other)
        for number, race in enumerate(races, 1)
        for own, other in (race.operations, race.operations[::-1])
    ]
    rows, reached = [], 0
    for step in steps:
        reached = step.number or reached
        spanning = (side.own.step for side in sides if side.own.step <= reached <= side.other.step)
        rows.append(
            Row(
                step,
                lane(step),
                awaited=tuple(numbered[number] for number in step.waits_for if number in numbered),
                sides=tuple(side for side in sides if side.own.step == step.number),
                unfinished=frozenset(lane(numbered[number]) for number in spanning),
            )
        )
    return StreamPicture(lanes, rows, races)
