"""Runs a whole program on several engines at once, since it can be run only once.

The checked simulator leads, and the program gets its results, so the report is the same with a card as without. The
optimised build follows it to find misaligned vector accesses, which -G splits. A card follows it to take over, should
the simulator run out of work or room.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from worker.engine import Buffer, Contents, Ending, Engine, Footprint, Launch, NoRoom, NotInBuild, Outcome
from worker.gpu.engine import GpuEngine
from worker.model.errors import WarpgradeError
from worker.model.findings import Code
from worker.model.raw_findings import RawFinding
from worker.model.textures import Texture
from worker.ptx.demangle import bare_name
from worker.simulator.program.addresses import FUNCTIONS, MAX_MANAGED_BYTES

_POINTER = 8
_MAX_MAPPED = 4096
"""Buffers that are put where a card can have them too. The rest of those addresses are kept for managed memory."""
_SMALL = 4096
_Answer = TypeVar("_Answer")


class Follower:
    """An engine that is given the leader's addresses, and may have others of its own for the same things."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._aliases: dict[int, tuple[int, int]] = {}
        """By the leader's address: the size, and this engine's address."""

    def learn(self, leaders: int, size: int, own: int) -> None:
        if own != leaders:
            self._aliases[leaders] = size, own

    def forget(self, leaders: int) -> int:
        return self._aliases.pop(leaders, (0, leaders))[1]

    def address(self, leaders: int) -> int:
        within = (own + leaders - at for at, (size, own) in self._aliases.items() if 0 <= leaders - at <= size)
        return next(within, leaders)

    def data(self, data: bytes, address: int = 0) -> bytes:
        """With this engine's own pointers. The simulator's addresses are too rare as numbers to be taken for data."""
        skipped = -address % _POINTER
        if not self._aliases or len(data) < skipped + _POINTER:
            return data
        changed = bytearray(data)
        words = np.frombuffer(changed, "<u8", (len(data) - skipped) // _POINTER, skipped)
        starts, sizes, own = np.array([(at, *self._aliases[at]) for at in sorted(self._aliases)], np.uint64).T
        places = np.flatnonzero((words >= starts[0]) & (words <= starts[-1] + sizes[-1]))
        nearest = np.searchsorted(starts, words[places], "right") - 1
        offsets = words[places] - starts[nearest]
        words[places] = np.where(offsets <= sizes[nearest], own[nearest] + offsets, words[places])
        return bytes(changed)

    def bind(self, texture: Texture) -> int:
        layout = texture.layout.model_copy(update={"address": self.address(texture.layout.address)})
        return self.engine.bind(texture.model_copy(update={"layout": layout}))

    def launch(self, launch: Launch) -> Outcome:
        arguments = zip(launch.arguments, launch.alignments, strict=True)
        own = tuple(self.data(each) if alignment >= _POINTER else each for each, alignment in arguments)
        return self.engine.launch(launch.model_copy(update={"arguments": own, "wants_footprints": False}))


class Lockstep:
    """A follower that fails, or cannot keep up, is left behind."""

    def __init__(
        self, checked: Engine | None, optimised: Engine | None, card: GpuEngine | None, sizes: Mapping[str, int]
    ) -> None:
        """`sizes` are those of the module's variables."""
        self._checked = checked
        self._optimised, self._card = (Follower(each) if each else None for each in (optimised, card))
        self._sizes, self._mapped = sizes, 0
        self.launches = self.checked_launches = 0

    @property
    def is_on_card(self) -> bool:
        return self._card is not None

    def reset(self) -> None:
        self._lead(lambda engine: engine.reset())
        self._follow(lambda each: each.engine.reset())

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        if self._card and self._checked and self._mapped < _MAX_MAPPED and buffer.size <= MAX_MANAGED_BYTES:
            self._mapped += 1
            buffer = buffer.model_copy(update={"is_managed": True})
        if (address := self._lead(lambda engine: engine.allocate(buffer, data))) is None:
            card = self._alone()
            return card.engine.allocate(buffer, data and card.data(data))

        def allocate(each: Follower) -> None:
            own = data and each.data(data)
            if isinstance(each.engine, GpuEngine) and buffer.is_managed:
                each.engine.allocate(buffer, own, at=address)
            else:
                each.learn(address, buffer.size, each.engine.allocate(buffer, own))

        self._follow(allocate)
        return address

    def bind(self, texture: Texture) -> int:
        if (handle := self._lead(lambda engine: engine.bind(texture))) is None:
            return self._alone().bind(texture)
        self._follow(lambda each: each.learn(handle, 0, each.bind(texture)))
        return handle

    def unbind(self, handle: int) -> None:
        self._lead(lambda engine: engine.unbind(handle))
        self._follow(lambda each: each.engine.unbind(each.forget(handle)))

    def free(self, address: int) -> None:
        self._lead(lambda engine: engine.free(address))
        self._follow(lambda each: each.engine.free(each.forget(address)))

    def locate(self, symbol: str) -> int:
        if (address := self._lead(lambda engine: engine.locate(symbol))) is None:
            return self._alone().engine.locate(symbol)

        def locate(each: Follower) -> None:
            engine = each.engine
            own = engine.locate(symbol, at=address) if isinstance(engine, GpuEngine) else engine.locate(symbol)
            each.learn(address, self._sizes[symbol], own)

        self._follow(locate)
        return address

    def write(self, address: int, data: bytes) -> None:
        self._lead(lambda engine: engine.write(address, data))
        self._follow(lambda each: each.engine.write(each.address(address), each.data(data, address)))

    def scatter(self, where: Footprint, data: bytes, error: RawFinding | None = None) -> None:
        self._lead(lambda engine: engine.scatter(where, data, error))
        self._follow(
            lambda each: each.engine.scatter(where.model_copy(update={"address": each.address(where.address)}), data)
        )

    def copy(self, target: int, source: int, size: int) -> None:
        self._lead(lambda engine: engine.copy(target, source, size))
        self._follow(lambda each: each.engine.copy(each.address(target), each.address(source), size))

    def read(self, address: int, size: int) -> Contents:
        if (contents := self._lead(lambda engine: engine.read(address, size))) is None:
            card = self._alone()
            return card.engine.read(card.address(address), size)
        if size <= _SMALL and not size % _POINTER and (self._card or self._optimised):
            self._leave_behind_at_a_function(address, contents.data)
        return contents

    def launch(self, launch: Launch) -> Outcome:
        self.launches += 1
        if not self._checked:
            return self._alone().launch(launch)
        outcome = self._checked.launch(launch)
        if outcome.ending is Ending.FINISHED:
            outcome = self._with_alignment(outcome, launch)
        if any(each.is_error for each in outcome.noticed):  # On a card it might never end.
            self._card = None
        if outcome.ending is Ending.TOO_BIG and self._card:
            self._checked = self._optimised = None
            note = RawFinding.of("not-simulated.launches", kernel=bare_name(launch.kernel), number=self.launches)
            on_card = self._card.launch(launch)
            return replace(on_card, noticed=(*outcome.noticed, note, *on_card.noticed))
        self.checked_launches += outcome.ending is not Ending.TOO_BIG
        if outcome.ending is Ending.FINISHED and self._card:
            card, self._card = self._card, None
            with suppress(WarpgradeError, NotInBuild):
                self._card = card if card.launch(launch).ending is Ending.FINISHED else None
        return outcome

    def _with_alignment(self, outcome: Outcome, launch: Launch) -> Outcome:
        if not self._optimised:
            return outcome
        optimised, self._optimised = self._optimised, None
        with suppress(NotInBuild):
            other = optimised.launch(launch)
            self._optimised = optimised if other.ending is Ending.FINISHED else None
            if misaligned := [each for each in other.noticed if each.code is Code.MISALIGNED_ACCESS]:
                return replace(outcome, ending=Ending.FAULTED, noticed=(*outcome.noticed, *misaligned))
        return outcome

    def _leave_behind_at_a_function(self, address: int, data: bytes) -> None:
        """Each engine has addresses of its own for functions, which are too like small numbers to be translated."""
        words = np.frombuffer(data, "<u8")
        if places := [at for at, word in enumerate(words.tolist()) if word in FUNCTIONS]:

            def compare(each: Follower) -> None:
                own = np.frombuffer(each.engine.read(each.address(address), len(data)).data, "<u8")
                if (own[places] != words[places]).any():
                    raise NotInBuild

            self._follow(compare)

    def _lead(self, call: Callable[[Engine], _Answer]) -> _Answer | None:
        try:
            return call(self._checked) if self._checked else None
        except NoRoom:
            if not self._card:
                raise
            self._checked = self._optimised = None
            return None

    def _follow(self, call: Callable[[Follower], Any]) -> None:
        if not self._checked:
            call(self._alone())
            return
        self._optimised, self._card = (_kept(each, call) for each in (self._optimised, self._card))

    def _alone(self) -> Follower:
        assert self._card
        return self._card


def _kept(follower: Follower | None, call: Callable[[Follower], Any]) -> Follower | None:
    with suppress(WarpgradeError, NoRoom, NotInBuild):
        if follower:
            call(follower)
        return follower
    return None
