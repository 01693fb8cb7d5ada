"""From the times to a ratio, and from that to points."""

import re
from collections.abc import Iterable, Mapping

from worker.exercise.rubric import SpeedLine
from worker.exercise.settings import ExerciseSettings
from worker.model.timing import Compared, Measured, Speed, Timing

_LINK_GB_PER_SECOND = 16
"""About PCIe 3's. It is not measured, so that transfers cost the same on every worker."""
# What host code may take beyond the solution's at no cost. Its clock ticks every 10 ms, and each call goes through us.
_HOST_MILLISECONDS, _HOST_SHARE, _HOST_MILLISECONDS_A_LAUNCH = 20, 0.25, 0.25
_FAILED = Compared(note="The timing failed, through no fault of yours.")


def write_timing(settings: ExerciseSettings, card: str, times: Mapping[int, Compared]) -> Timing:
    """`times` are by the position of their case."""
    # A kernel that faults or never ends takes the context with it, and so the cases after its own.
    missing = next((each for each in times.values() if each.failure), _FAILED)
    assert settings.timed_case
    position = settings.cases.index(settings.timed_case)
    shown = times.get(position, missing)
    has_figures = shown.own and not settings.timed_case.hidden
    return Timing(
        case=settings.case_names()[position],
        card=card,
        own=shown.own if has_figures else None,
        reference=shown.reference if has_figures else None,
        note=shown.note,
        speeds=tuple(
            _speed(line, times.get(settings.cases.index(settings.case_with(line.case)), missing))
            for line in settings.rubric.speed
        ),
    )


def without_names(timing: Timing, private: Iterable[str]) -> Timing:
    """No kernel is named that a private file names."""
    words = {word for text in private for word in re.findall(r"\w+", text)}

    def masked(measured: Measured | None) -> Measured | None:
        if measured is None:
            return None
        kernels = tuple(
            each.model_copy(update={"name": "the exercise's"}) if words & set(re.findall(r"\w+", each.name)) else each
            for each in measured.kernels
        )
        return measured.model_copy(update={"kernels": kernels})

    return timing.model_copy(update={"own": masked(timing.own), "reference": masked(timing.reference)})


def host_share(own: Measured, reference: Measured) -> float:
    """What the submission leaves to the host beyond what the solution does, as a share of the solution's time.

    Without it, work that is moved off the card would take no time at all.
    """
    own_link, link = (each.transferred_bytes / _LINK_GB_PER_SECOND / 1e6 for each in (own, reference))
    allowed = reference.host_milliseconds * (1 + _HOST_SHARE) + _HOST_MILLISECONDS
    allowed += own.launches * _HOST_MILLISECONDS_A_LAUNCH
    transfers = max(0, own_link - link) / (reference.median + link)
    computing = max(0, own.host_milliseconds - allowed) / (reference.median + link + reference.host_milliseconds)
    return transfers + computing


def _speed(line: SpeedLine, compared: Compared) -> Speed:
    own, reference = compared.own, compared.reference
    if own and reference:
        on_host = host_share(own, reference)
        return line.scored(round(own.median / reference.median + on_host, 3), round(on_host, 3))
    is_settled = compared.failure == "wrong" or (compared.failure == "slow" and not line.earned(compared.at_least))
    return Speed(name=line.name, points=0 if is_settled else None, detail=compared.note or "")
