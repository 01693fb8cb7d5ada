"""How fast a submission ran on a card. Only a speed line turns that into points."""

from statistics import median
from typing import Literal

from worker.model.value import Value


class KernelFacts(Value):
    name: str
    registers: int
    shared_bytes: int
    """Static and dynamic, for a block."""
    occupancy: float
    """The share of a multiprocessor's threads that this launch can keep resident."""


class Measured(Value):
    milliseconds: tuple[float, ...]
    """Of the card's work in all streams, in each run after the warm-up."""
    bytes_moved: int
    """The case's inputs and outputs, each once. A whole program has none that we know of."""
    copy_gb_per_second: float
    """What the card managed in a plain copy, counting bytes read and written."""
    kernels: tuple[KernelFacts, ...]
    launches: int = 0
    transferred_bytes: int = 0
    """Between the host and the card, by host code, in one run."""
    host_milliseconds: float = 0
    """The processor time of host code, in the run that took the least."""

    @property
    def median(self) -> float:
        return median(self.milliseconds)

    @property
    def gb_per_second(self) -> float:
        return self.bytes_moved / self.median / 1e6

    @property
    def share_of_copy(self) -> float:
        return self.gb_per_second / self.copy_gb_per_second

    def told(self) -> dict[str, str]:
        """In words, by heading."""
        fastest, slowest, middle = (
            1000 * each for each in (min(self.milliseconds), max(self.milliseconds), self.median)
        )
        rates = {
            "Data rate": f"{self.gb_per_second:,.1f} GB/s",
            "Share of a plain copy's rate": f"{self.share_of_copy:.0%} of {self.copy_gb_per_second:,.0f} GB/s",
        }
        return {
            "Median time": f"{middle:,.1f} µs",
            f"Range of {len(self.milliseconds)} runs": f"{fastest:,.1f} to {slowest:,.1f} µs",
            **(rates if self.bytes_moved else {}),
            "Registers for a thread": ", ".join(str(each.registers) for each in self.kernels),
            "Shared memory for a block": ", ".join(f"{each.shared_bytes:,} B" for each in self.kernels),
            "Occupancy at best": ", ".join(f"{each.occupancy:.0%}" for each in self.kernels),
        } | ({"Kernels": ", ".join(each.name for each in self.kernels)} if len(self.kernels) > 1 else {})


class Compared(Value):
    """One case, timed with the submission and with the solution."""

    own: Measured | None = None
    reference: Measured | None = None
    note: str | None = None
    """Why there are no figures."""
    failure: Literal["wrong", "slow"] | None = None
    """How the submission itself is to blame for that, if it is."""
    at_least: float = 0
    """The ratio, as far as it is known for one that was stopped as too slow."""


class Speed(Value):
    """What one speed line makes of the times."""

    name: str
    ratio: float | None = None
    """To the solution's time."""
    on_host: float = 0
    """The part of it that is for more transfers or work on the host than the solution has."""
    points: float | None = None
    """None where it could not be timed through no fault of the submission's."""
    detail: str

    @property
    def is_pending(self) -> bool:
        return self.points is None


class Timing(Value):
    case: str
    card: str
    own: Measured | None = None
    reference: Measured | None = None
    note: str | None = None
    """Why there are no figures."""
    speeds: tuple[Speed, ...] = ()

    def rows(self) -> list[tuple[str, str, str]]:
        """A heading, the submission's figure and the reference solution's."""
        own, reference = (each.told() if each else {} for each in (self.own, self.reference))
        return [(heading, own.get(heading, ""), reference.get(heading, "")) for heading in own | reference]
