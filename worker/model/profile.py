"""What a case costs, counted on the optimised build. A *request* is one warp's part in one access."""

from enum import StrEnum
from functools import cached_property
from typing import Literal

from worker.model.source import MAIN_FILE, Location
from worker.model.value import Value

SECTOR = 32
BANKS, BANK_WIDTH = 32, 4
HEAT_LEVELS = 5
_NOTABLE = 4


class Count(StrEnum):
    GLOBAL_REQUESTS = "global-requests"
    GLOBAL_SECTORS = "global-sectors"
    SECTORS_TO_IDEAL = "sectors-to-ideal"
    BANK_CONFLICTS = "bank-conflicts"
    DIVERGENT_BRANCHES = "divergent-branches"
    IDLE_LANES = "idle-lanes"
    GLOBAL_ATOMICS = "global-atomics"
    ATOMIC_CONTENTION = "atomic-contention"
    BARRIERS = "barriers"
    INSTRUCTIONS = "instructions"
    LONGEST_THREAD = "longest-thread"
    FLOAT_MULTIPLIES = "float-multiplies"
    BYTES_COPIED = "bytes-copied"
    TIME_TO_SERIAL = "time-to-serial"
    WORK_OUTSIDE_GRAPHS = "work-outside-graphs"
    GRAPH_INSTANTIATIONS = "graph-instantiations"

    @property
    def is_of_host_code(self) -> bool:
        return self in HostCost().counts

    def told(self, value: float) -> str:
        many, one = _UNITS[self]
        return f"{round(value, 2):,.10g}{one if value == 1 else many}"


_UNITS = {
    Count.GLOBAL_REQUESTS: (" requests to global memory", " request to global memory"),
    Count.GLOBAL_SECTORS: (" sectors of global memory", " sector of global memory"),
    Count.SECTORS_TO_IDEAL: (" times the ideal sectors", " times the ideal sectors"),
    Count.BANK_CONFLICTS: (" bank conflicts", " bank conflict"),
    Count.DIVERGENT_BRANCHES: (" divergent branches", " divergent branch"),
    Count.IDLE_LANES: ("% of lanes idle", "% of lanes idle"),
    Count.GLOBAL_ATOMICS: (" global atomics", " global atomic"),
    Count.ATOMIC_CONTENTION: (" atomics on one address", " atomic on one address"),
    Count.BARRIERS: (" barriers for a warp", " barrier for a warp"),
    Count.INSTRUCTIONS: (" warp instructions", " warp instruction"),
    Count.LONGEST_THREAD: (" instructions in the longest thread", " instruction in the longest thread"),
    Count.FLOAT_MULTIPLIES: (" floating-point multiplies", " floating-point multiply"),
    Count.BYTES_COPIED: (" bytes copied to or from the device", " byte copied to or from the device"),
    Count.TIME_TO_SERIAL: ("% of the serial time", "% of the serial time"),
    Count.WORK_OUTSIDE_GRAPHS: ("% of the kernels' work outside graphs", "% of the kernels' work outside graphs"),
    Count.GRAPH_INSTANTIATIONS: (" instantiations of graphs", " instantiation of a graph"),
}


class HostCost(Value):
    """What host code asked of the runtime."""

    bytes_copied: int = 0
    time_to_serial: int = 100
    """In percent: how long its copies and kernels take, against one after another."""
    work_outside_graphs: int = 100
    """In percent."""
    graph_instantiations: int = 0

    @property
    def counts(self) -> dict[Count, int]:
        return {
            Count.BYTES_COPIED: self.bytes_copied,
            Count.TIME_TO_SERIAL: self.time_to_serial,
            Count.WORK_OUTSIDE_GRAPHS: self.work_outside_graphs,
            Count.GRAPH_INSTANTIATIONS: self.graph_instantiations,
        }


class Cost(Value):
    """Of one source line, or of them all."""

    file: str | None = None
    line: int | None = None
    instructions: int = 0
    """One for each warp that runs one."""
    lanes: int = 0
    """One for each thread that runs one."""
    longest_thread: int = 0
    float_multiplies: int = 0
    requests: int = 0
    sectors: int = 0
    ideal_sectors: int = 0
    bank_conflicts: int = 0
    branches: int = 0
    divergent_branches: int = 0
    global_atomics: int = 0
    contention: int = 0
    """The most atomics on one global address."""
    barriers: float = 0
    """That a warp passes, on average."""

    def measure(self, count: Count) -> float:
        return {
            Count.GLOBAL_REQUESTS: self.requests,
            Count.GLOBAL_SECTORS: self.sectors,
            Count.SECTORS_TO_IDEAL: round(self.sectors / self.ideal_sectors, 2) if self.sectors else 1,
            Count.BANK_CONFLICTS: self.bank_conflicts,
            Count.DIVERGENT_BRANCHES: self.divergent_branches,
            Count.IDLE_LANES: round(100 - 100 * self.lanes / (32 * self.instructions)) if self.instructions else 0,
            Count.GLOBAL_ATOMICS: self.global_atomics,
            Count.ATOMIC_CONTENTION: self.contention,
            Count.BARRIERS: self.barriers,
            Count.INSTRUCTIONS: self.instructions,
            Count.LONGEST_THREAD: self.longest_thread,
            Count.FLOAT_MULTIPLIES: self.float_multiplies,
        }[count]

    def share(self, count: Count) -> float:
        """How much this line adds to a count. A ratio alone would blame a line that hardly runs."""
        if count is Count.SECTORS_TO_IDEAL:
            return self.sectors - self.ideal_sectors
        return 32 * self.instructions - self.lanes if count is Count.IDLE_LANES else self.measure(count)

    @property
    def effort(self) -> int:
        """A rough weight, for the heat map alone."""
        return self.instructions + 2 * self.bank_conflicts + 4 * self.sectors + 4 * self.contention

    @property
    def work(self) -> list[str]:
        """What it does, in words."""
        counts = (Count.INSTRUCTIONS, Count.GLOBAL_SECTORS, Count.GLOBAL_ATOMICS, Count.BARRIERS, Count.IDLE_LANES)
        return [count.told(self.measure(count)) for count in counts if self.measure(count)]

    @property
    def waste(self) -> list[str]:
        """What is worth a look, in words."""
        worth = {
            Count.SECTORS_TO_IDEAL: self.measure(Count.SECTORS_TO_IDEAL) >= 1.2,
            Count.BANK_CONFLICTS: self.bank_conflicts > 0,
            Count.DIVERGENT_BRANCHES: self.divergent_branches * 10 > self.branches,
            Count.ATOMIC_CONTENTION: self.contention > 32,
        }
        return [count.told(self.measure(count)) for count, is_worth in worth.items() if is_worth]


class WarpAccess(Value):
    """One request, from the access that wastes the most."""

    file: str | None = None
    line: int | None
    space: Literal["global", "shared"]
    kind: Literal["read", "write"]
    variable: str
    width: int
    offsets: tuple[int | None, ...]
    """For each lane, its byte in the variable. None for a lane that takes no part."""
    cost: int
    """Sectors, or passes through the banks."""
    ideal: int
    advice: str

    @property
    def summary(self) -> str:
        unit = "sectors" if self.space == "global" else "passes"
        what = f"`{self.variable}`" if self.variable else f"{self.space} memory"
        return f"One warp's {self.kind} of {what} takes {self.cost} {unit}, where {self.ideal} would do."


class Profile(Value):
    case: str
    total: Cost
    lines: tuple[Cost, ...]
    executed: tuple[str, ...]
    """The PTX instructions that ran and had some effect, with their modifiers."""
    worst: WarpAccess | None = None
    host: HostCost | None = None

    def measure(self, count: Count) -> float:
        return (self.host or HostCost()).counts[count] if count.is_of_host_code else self.total.measure(count)

    def uses(self, instruction: str) -> bool:
        """`shfl.down` is found in `shfl.sync.down.b32`. Alternatives are written `a or b`."""
        wanted = [each.split(".") for each in instruction.split(" or ")]
        ran = [name.split(".") for name in self.executed]
        return any(
            parts[0] == opcode and set(modifiers) <= set(parts) for parts in ran for opcode, *modifiers in wanted
        )

    @property
    def is_telling(self) -> bool:
        """Not where every warp has one thread, as in a first exercise."""
        return self.total.lanes > self.total.instructions

    def heat(self, cost: Cost) -> int:
        """A line's effort from 1 to `HEAT_LEVELS`, against the costliest line's. 0 for one that did nothing."""
        return -(-HEAT_LEVELS * cost.effort // (self.most_effort or 1))

    @cached_property
    def most_effort(self) -> int:
        return max((cost.effort for cost in self.lines), default=0)

    def notable(self) -> list[Cost]:
        """The costliest lines and the most wasteful ones, in the order of the source."""
        ranked = sorted(self.lines, key=lambda cost: -cost.effort)
        chosen = {*ranked[:_NOTABLE], *[cost for cost in ranked if cost.waste][:_NOTABLE]}
        return [cost for cost in self.lines if cost in chosen]

    def blame(self, count: Count) -> Location | None:
        if count.is_of_host_code:
            return None
        worst = max(self.lines, key=lambda cost: cost.share(count), default=None)
        return Location(worst.file or MAIN_FILE, worst.line) if worst and worst.line and worst.share(count) else None
