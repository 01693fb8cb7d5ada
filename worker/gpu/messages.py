"""What passes between the judge and the runner. Bulk bytes follow their message, `size` of them."""

from typing import Literal

from worker.engine import MAX_PRINTED, DeviceSettings
from worker.model.textures import Texture
from worker.model.timing import KernelFacts
from worker.model.value import Value

LAUNCH_SECONDS = 10
TIMED_LAUNCH_SECONDS = 0.25
GUARD_BYTES = 64 * 1024
"""Poison on either side of each buffer."""


class DriverError(Exception):
    """From a call that PyCUDA lacks."""


class CardLimits(Value):
    """An exercise's, unless a whole program is given others."""

    seconds: float = LAUNCH_SECONDS
    """For all the launches from one load to the next."""
    printed_bytes: int = MAX_PRINTED
    """For each launch."""


class Card(Value):
    name: str
    architecture: str
    index: int = 0
    """Among those that the driver shows us."""


class Request(Value):
    action: Literal[
        "load", "allocate", "free", "locate", "write", "copy", "launch", "read", "bind", "unbind", "bandwidth"
    ]
    symbol: str = ""
    address: int = 0
    source: int = 0
    size: int = 0
    grid: tuple[int, int, int] = (1, 1, 1)
    block: tuple[int, int, int] = (1, 1, 1)
    shared_bytes: int = 0
    arguments: bytes = b""
    offsets: tuple[int, ...] = ()
    """Of each argument."""
    texture: Texture | None = None
    limits: CardLimits | None = None
    is_cooperative: bool = False
    device: DeviceSettings | None = None
    timed: bool = False
    with_facts: bool = False


class Reply(Value):
    card: Card | None = None
    cards: int = 0
    """How many the driver shows, in a greeting."""
    address: int = 0
    size: int = 0
    printed: str = ""
    timed_out: bool = False
    figure: float = 0
    """Milliseconds for a timed launch, and GB/s for the bandwidth."""
    facts: KernelFacts | None = None
    error: str | None = None
    """What the driver said."""
