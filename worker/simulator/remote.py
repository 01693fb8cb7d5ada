"""The judge's side of the simulator's process. Whatever goes wrong there, or comes back out of shape, is our error."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from worker.engine import Buffer, Contents, Engine, Footprint, Launch, NoRoom, NotInBuild, Outcome
from worker.model.builds import Builds
from worker.model.errors import StudentError, WarpgradeError
from worker.model.profile import Profile
from worker.model.raw_findings import RawFinding
from worker.model.textures import Texture
from worker.simulator.messages import MAX_REPLY, Action, Build, Channel, Load, Reply, Request, Shadow
from worker.simulator.options import USUAL_ROOM, Options, Room

_ENDED = "The simulator ended without an answer."
_GARBLED = "The simulator gave an answer that makes no sense."
_Part = TypeVar("_Part")


class SimulatorEngine(Engine, Protocol):
    """A `Simulator`, in whichever process."""

    def configure(self, options: Options) -> None: ...

    def profile(self, case_name: str) -> Profile: ...


StartSimulators = Callable[[Builds], tuple[SimulatorEngine, SimulatorEngine]]
"""For the checked build, and for the optimised one."""


def connect(descriptor: int, builds: Builds, room: Room = USUAL_ROOM) -> tuple[SimulatorEngine, SimulatorEngine]:
    """It does not wait for the PTX to be parsed."""
    channel = Channel(descriptor)
    try:
        channel.send(
            Load(files=builds.files, ptx={"checked": builds.checked, "optimised": builds.optimised}, room=room)
        )
        channel.flush()
    except OSError:
        raise WarpgradeError(_ENDED) from None
    return RemoteSimulator(channel, "checked"), RemoteSimulator(channel, "optimised")


class RemoteSimulator:
    """A call that gives nothing and cannot be refused is not answered, and travels with the next that is."""

    def __init__(self, channel: Channel, build: Build) -> None:
        self._channel, self._build = channel, build
        self._has_room: set[int] = set()
        """A buffer takes up room when it is first touched, so only that can be refused."""
        self._inputs: dict[int, bytes] = {}

    def configure(self, options: Options) -> None:
        self._send("configure", is_answered=False, options=options)

    def reset(self) -> None:
        self._has_room.clear()
        self._inputs.clear()
        self._send("reset", is_answered=False)

    def allocate(self, buffer: Buffer, data: bytes | None) -> int:
        address = _given(self._ask("allocate", data, buffer=buffer).address)
        if buffer.is_input and data:
            self._inputs[address] = data
        return address

    def bind(self, texture: Texture) -> int:
        return _given(self._ask("bind", texture=texture).address)

    def unbind(self, handle: int) -> None:
        self._send("unbind", is_answered=False, address=handle)

    def free(self, address: int) -> None:
        self._has_room.clear()  # Its addresses may be given out again.
        self._send("free", is_answered=False, address=address)

    def locate(self, symbol: str) -> int:
        return _given(self._ask("locate", name=symbol).address)

    def write(self, address: int, data: bytes) -> None:
        self._touch({address}, "write", data, address=address)

    def scatter(self, where: Footprint, data: bytes, error: RawFinding | None = None) -> None:
        self._ask("scatter", data, footprint=where, error=error)

    def copy(self, target: int, source: int, size: int) -> None:
        self._touch({target, source}, "copy", None, address=target, source=source, size=size)

    def read(self, address: int, size: int) -> Contents:
        reply = self._ask("read", address=address, size=size)
        data = self._inputs.get(address, b"") if reply.is_as_given else self._bytes(size)
        if len(data) != size:
            raise WarpgradeError(_GARBLED)
        written = self._shadow(reply.written, size, np.bool_)
        known = None if reply.known == 0xFF else self._shadow(reply.known, size, np.uint8)
        return Contents(data, written, known, reply.location, reply.garbage)

    def launch(self, launch: Launch) -> Outcome:
        return _given(self._ask("launch", launch=launch).outcome)

    def profile(self, case_name: str) -> Profile:
        return _given(self._ask("profile", name=case_name).profile).model_copy(update={"case": case_name})

    def _touch(self, addresses: set[int], action: Action, data: bytes | None, **fields: Any) -> None:
        if addresses <= self._has_room:
            self._send(action, data, is_answered=False, **fields)
        else:
            self._ask(action, data, **fields)
            self._has_room |= addresses

    def _shadow(self, shadow: Shadow, size: int, dtype: type[np.generic]) -> NDArray[Any] | None:
        if shadow == "follows":
            return np.frombuffer(self._bytes(size), np.uint8).astype(dtype, copy=False)
        return None if shadow is None else np.broadcast_to(np.array(shadow).astype(dtype), size)

    def _send(self, action: Action, data: bytes | None = None, **fields: Any) -> None:
        request = Request(build=self._build, action=action, follows=None if data is None else len(data), **fields)
        try:
            self._channel.send(request, data or b"")
        except OSError:
            raise WarpgradeError(_ENDED) from None

    def _ask(self, action: Action, data: bytes | None = None, **fields: Any) -> Reply:
        self._send(action, data, **fields)
        try:
            self._channel.flush()
            reply = self._channel.receive(Reply, MAX_REPLY)
        except (EOFError, OSError):
            raise WarpgradeError(_ENDED) from None
        except ValueError:
            raise WarpgradeError(_GARBLED) from None
        match reply.refusal:
            case "no-room":
                raise NoRoom
            case "not-in-build":
                raise NotInBuild
            case "unreadable":
                raise StudentError(RawFinding.of("unsupported.ptx"))
        return reply

    def _bytes(self, size: int) -> bytes:
        try:
            return self._channel.receive_bytes(size)
        except (EOFError, OSError):
            raise WarpgradeError(_ENDED) from None


def _given(part: _Part | None) -> _Part:
    if part is None:
        raise WarpgradeError(_GARBLED)
    return part
