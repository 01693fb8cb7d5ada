"""Decoded instructions. Each is a few of the core's ops: a step, which threads run straight through, or a block's end.

Operands are the numbers of registers. The enumerations are mirrored in `native/routine.h`.
"""

import zlib
from dataclasses import dataclass, field
from enum import IntEnum, IntFlag, auto
from functools import cache
from typing import NamedTuple, Self

from worker.ptx.syntax import Instruction

WARP_MODES = (
    *("bar", "shfl.up", "shfl.down", "shfl.bfly", "shfl.idx"),
    *("vote.all", "vote.any", "vote.uni", "vote.ballot", "match.any", "match.all", "redux", "converge"),
)


class OpKind(IntEnum):
    COMPUTE = 0
    LOAD = auto()
    STORE = auto()
    ATOMIC = auto()
    FENCE = auto()
    CLOCK = auto()
    ACTIVE_MASK = auto()
    TEXTURE = auto()
    SURFACE_ADDRESS = auto()
    SURFACE_LOAD = auto()
    SURFACE_STORE = auto()
    SKIP_AHEAD = auto()
    COPY_START = auto()
    COPY_COMMIT = auto()
    COPY_WAIT = auto()
    MATRIX = auto()
    PRINT = auto()
    ASSERT = auto()
    MALLOC = auto()
    FREE = auto()
    ALLOCA = auto()
    RUNTIME = auto()
    TRAP = auto()
    REFUSE = auto()
    BRANCH = auto()
    CALL = auto()
    RETURN = auto()
    EXIT = auto()
    BARRIER = auto()
    NAMED_BARRIER = auto()
    WARP = auto()


class Spread(IntEnum):
    """How the undefined bits of the operands that an operation only moves reach its result."""

    ALIKE = 0
    """The operation moves them as it does the values."""
    AND = auto()
    """A defined 0 settles a bit."""
    OR = auto()
    """A defined 1 settles a bit."""
    UNION = auto()


class Op(NamedTuple):
    kind: OpKind
    targets: tuple[int, ...] = ()
    sources: tuple[int, ...] = ()
    numbers: tuple[int, ...] = ()
    """What else its kind needs to know."""
    function: str = ""
    """The name of an operation or of an update in `native/operations/`."""
    moves: tuple[int, ...] = ()
    """The positions of the sources whose bits it only moves or masks."""


class ValueUse(IntFlag):
    """What becomes of a value within its function."""

    NONE = 0
    USED = auto()
    """It has some effect."""
    BRANCH = auto()
    """It may decide a branch."""
    RETURNED = auto()
    COMPUTED = auto()
    """Something is worked out from it, where a copy would only move its bits."""


class AccessKind(NamedTuple):
    """How an instruction touches memory."""

    reads: bool
    writes: bool
    strength: str = "plain"
    """Or `volatile`, or `atomic`."""
    releases: bool = False
    block_scope: bool = False
    compares: bool = False
    """It is a compare-and-swap."""
    exchanges: bool = False
    acquires: bool = False
    is_read_only: bool = False
    """It goes through the read-only cache, as `__ldg` does."""

    @property
    def overwrites(self) -> bool:
        """What it writes does not depend on what was there."""
        return self.exchanges or not self.reads

    @property
    def flags(self) -> int:
        return _flags_of(self)

    @staticmethod
    @cache
    def of(flags: int) -> "AccessKind":
        reads, writes, volatile, atomic, block, exchanges, compares, read_only, releases, acquires = (
            bool(flags >> bit & 1) for bit in range(10)
        )
        strength = "volatile" if volatile else "atomic" if atomic else "plain"
        return AccessKind(reads, writes, strength, releases, block, compares, exchanges, acquires, read_only)


@cache
def _flags_of(kind: AccessKind) -> int:
    strengths = (kind.strength == "volatile", kind.strength == "atomic")
    bits = (kind.reads, kind.writes, *strengths, kind.block_scope, kind.exchanges, kind.compares, kind.is_read_only)
    return sum(bit << position for position, bit in enumerate((*bits, kind.releases, kind.acquires)))


@dataclass(eq=False, kw_only=True)
class Decoded:
    instruction: Instruction
    ops: list[Op]
    effect: ValueUse = ValueUse.NONE
    """The use that it makes of all it reads, apart from that of its results."""
    value_use: ValueUse = ValueUse.NONE
    """Of its results."""
    terms: tuple[tuple[int, int | None], ...] = ()
    """The registers that were added to a pointer to make its address, each with the factor of its index if known."""
    reads: list[int] = field(init=False)
    writes: list[int] = field(init=False)
    computes_with: set[int] = field(init=False)
    """Those of `reads` that are more than moved or masked."""

    def __post_init__(self) -> None:
        self.reads, self.writes, self.computes_with = [], [], set()
        for op in self.ops:
            for position, register in enumerate(op.sources):
                if register not in self.writes:
                    self.reads.append(register)
                    if position not in op.moves:
                        self.computes_with.add(register)
            self.writes += op.targets


@dataclass(eq=False, kw_only=True)
class Step(Decoded):
    is_load: bool = False
    has_sibling: bool = False
    """Another load comes from the same source line, as when a struct is copied."""
    refusal: str = ""
    """What it needs that we lack."""
    needs_whole_warp: bool = False
    """Its lanes wait for one another first."""


@dataclass(eq=False, kw_only=True)
class RuntimeCall(Step):
    name: str
    """Without the `cuda` before it."""
    is_per_thread: bool
    """It was compiled with a default stream for each thread."""


@dataclass(eq=False, kw_only=True)
class Branch(Decoded):
    """To the block's i-th successor, where i is the predicate or index that it reads; with none, to the first."""

    labels: tuple[int, ...] = ()
    """Its targets as positions in the function's text, from which the successors are made."""

    @classmethod
    def always(cls, instruction: Instruction, labels: tuple[int, ...] = ()) -> Self:
        return cls(instruction=instruction, ops=[Op(OpKind.BRANCH, numbers=(False,))], labels=labels)


@dataclass(eq=False, kw_only=True)
class Leave(Decoded):
    pass


class Passed(NamedTuple):
    """A parameter or result: in a register, or, for a struct, in the local memory of a slot."""

    register: int | None = None
    slot: int | None = None


@dataclass(eq=False, kw_only=True)
class Call(Decoded):
    pass


@dataclass(eq=False, kw_only=True)
class Barrier(Decoded):
    """Of the whole block, or a named one."""


@dataclass(eq=False, kw_only=True)
class WarpOperation(Decoded):
    name: str
    """Lanes meet in it when this and their masks are the same."""


@dataclass(eq=False, kw_only=True)
class Convergence(Decoded):
    """The wait before a step that needs its whole warp."""

    @classmethod
    def before(cls, instruction: Instruction, all_lanes: int) -> Self:
        numbers = (WARP_MODES.index("converge"), zlib.crc32(instruction.name.encode()))
        return cls(instruction=instruction, ops=[Op(OpKind.WARP, (), (all_lanes,), numbers)])


@dataclass(eq=False)
class BasicBlock:
    steps: list[Step]
    end: Decoded
    successors: tuple[int, ...]
    length: int
    live: frozenset[int] = field(default_factory=frozenset)
    """Registers whose values on entry may yet be read."""
