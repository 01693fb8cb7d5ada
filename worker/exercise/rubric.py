"""The `[rubric]` of `exercise.toml`: what earns points."""

import re
from collections import Counter
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import (
    ConfigDict,
    Field,
    JsonValue,
    NonNegativeFloat,
    StringConstraints,
    field_validator,
    model_validator,
)

from worker.model.profile import Count
from worker.model.timing import Speed
from worker.model.value import Value

MAX_DEDUCTION_CHARACTERS = 500
_DOCUMENT = re.compile(r"\w[\w .-]{0,95}\.(?:pdf|txt|md)", re.IGNORECASE)
_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
_Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Table(Value):
    model_config = ConfigDict(extra="forbid")


class EfficiencyLine(Table):
    name: str
    points: float = Field(gt=0)
    case: dict[str, JsonValue]
    at_most: dict[Count, NonNegativeFloat] = {}
    uses: tuple[str, ...] = ()
    """PTX instructions, as `Profile.uses` takes them."""
    advice: str

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.at_most and not self.uses:
            raise ValueError("an efficiency line needs `at_most`, `uses` or both")
        return self


class SpeedLine(Table):
    name: _Name
    case: dict[str, JsonValue]
    points: tuple[tuple[_Positive, _Positive], ...] = ()
    """A multiple of the solution's time, and the points for taking at most that. The smallest multiple is first."""
    leaderboard: bool = False

    @field_validator("points")
    @classmethod
    def _faster_earns_more(cls, steps: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
        ordered = sorted(steps)
        if any(a[0] == b[0] or a[1] <= b[1] for a, b in pairwise(ordered)):
            raise ValueError("write each pair as [multiple of the solution's time, points], with more for less time")
        return tuple(ordered)

    @model_validator(mode="after")
    def _has_a_use(self) -> Self:
        if not self.points and not self.leaderboard:
            raise ValueError("a speed line needs `points`, `leaderboard = true` or both")
        return self

    @property
    def max_points(self) -> float:
        return self.earned(0)

    def earned(self, ratio: float) -> float:
        return next((points for most, points in self.points if ratio <= most), 0)

    def scored(self, ratio: float, on_host: float) -> Speed:
        detail = f"{ratio:,.3f} times the solution's time"
        if on_host >= 0.01:
            detail += f", of which {on_host:,.2f} is for more transfers or work on the host"
        if better := [(most, points) for most, points in self.points if most < ratio]:
            detail += f"; at most {better[-1][0]:g} earns {better[-1][1]:g}"
        return Speed(name=self.name, ratio=ratio, on_host=on_host, points=self.earned(ratio), detail=detail)


class Deduction(Table):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_DEDUCTION_CHARACTERS)]
    points: _Positive
    """Taken off."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_pair(cls, given: Any) -> Any:
        if isinstance(given, list) and len(given) == 2:
            return dict(zip(("text", "points"), given if isinstance(given[0], str) else given[::-1], strict=True))
        return given


class ManualLine(Table):
    name: _Name
    points: _Positive
    file: str | None = None
    """Handed in with the code. Without one, the code itself is marked."""
    deductions: tuple[Deduction, ...] = ()

    @field_validator("file")
    @classmethod
    def _is_a_document(cls, file: str | None) -> str | None:
        if file is not None and not _DOCUMENT.fullmatch(file):
            raise ValueError("give a file's name, with no folder, that ends in .pdf, .txt or .md")
        return file

    @field_validator("deductions", mode="before")
    @classmethod
    def _from_a_table(cls, given: Any) -> Any:
        return [list(pair) for pair in given.items()] if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _deductions_fit(self) -> Self:
        if any(each.points > self.points for each in self.deductions):
            raise ValueError("a deduction takes off more than the line is worth")
        if len({each.text for each in self.deductions}) < len(self.deductions):
            raise ValueError("two deductions have the same text")
        return self


class Rubric(Table):
    output: float = Field(default=60, gt=0)
    safety: float = Field(default=40, ge=0)
    efficiency: tuple[EfficiencyLine, ...] = ()
    speed: tuple[SpeedLine, ...] = ()
    manual: tuple[ManualLine, ...] = ()

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        """Marks and times are kept under the names."""
        names = Counter([*(line.name for line in self.speed), *(line.name for line in self.manual)])
        if twice := [name for name, count in names.items() if count > 1]:
            raise ValueError(f"two lines are called {twice[0]!r}")
        return self

    @property
    def total(self) -> float:
        automatic = self.output + self.safety + sum(line.points for line in self.efficiency)
        return automatic + sum(line.max_points for line in self.speed) + self.manual_total

    @property
    def manual_total(self) -> float:
        return sum(line.points for line in self.manual)

    @property
    def has_leaderboard(self) -> bool:
        return any(line.leaderboard for line in self.speed)

    @property
    def documents(self) -> tuple[str, ...]:
        """The names of the files that are handed in for the manual lines."""
        return tuple(dict.fromkeys(line.file for line in self.manual if line.file))
