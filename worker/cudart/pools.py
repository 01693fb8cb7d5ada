"""The pools of stream-ordered allocation. Each allocation has addresses of its own, so a pool is only its counts."""

from dataclasses import dataclass, field

from worker.cudart.pages import rounded_up
from worker.model import limits

_GRAIN = 32 * limits.MIB


@dataclass(eq=False)
class Pool:
    used: int = 0
    used_high: int = 0
    reserved: int = 0
    reserved_high: int = 0
    release_threshold: int = 0
    reuse_policies: dict[int, int] = field(default_factory=dict)

    def take(self, size: int) -> None:
        self.used += size
        self.reserved = max(self.reserved, rounded_up(self.used, _GRAIN))
        self.used_high, self.reserved_high = max(self.used_high, self.used), max(self.reserved_high, self.reserved)

    def trim(self, kept: int) -> None:
        self.reserved = min(self.reserved, rounded_up(max(self.used, kept), _GRAIN))


class Pools:
    def __init__(self) -> None:
        self.default = self.current = Pool()
        self.of_graphs = Pool()
        self.created: set[Pool] = set()

    def reset(self) -> None:
        self.current = self.default
        self.created.clear()
        for pool in (self.default, self.of_graphs):
            pool.used = pool.reserved = 0

    def release_spare(self) -> None:
        """As they do whenever the host waits."""
        for pool in (self.default, *self.created):
            pool.trim(pool.release_threshold)
