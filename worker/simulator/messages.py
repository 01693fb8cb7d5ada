"""What passes between the judge and the simulator's process: JSON with its length before it, and then raw bytes."""

from typing import Annotated, Literal, TypeVar

from pydantic import Field

from worker.engine import Buffer, Footprint, Launch, Outcome
from worker.model.limits import MIB
from worker.model.profile import Profile
from worker.model.raw_findings import RawFinding
from worker.model.source import Location
from worker.model.textures import Texture
from worker.model.value import Value
from worker.simulator.options import USUAL_ROOM, Options, Room

MAX_REPLY = 256 * MIB
_LENGTH_BYTES = 4
_BATCH_BYTES = 64 << 10
Build = Literal["checked", "optimised"]
Action = Literal[
    "configure",
    "reset",
    "allocate",
    "bind",
    "unbind",
    "scatter",
    "free",
    "locate",
    "write",
    "copy",
    "read",
    "launch",
    "profile",
]
Shadow = Annotated[int, Field(ge=0, le=0xFF)] | Literal["follows"] | None
"""One of the arrays of `Contents`. A number stands for every byte of it."""
_Message = TypeVar("_Message", bound=Value)


class Load(Value):
    """The first message, which has no answer."""

    files: tuple[str, ...]
    ptx: dict[Build, str]
    room: Room = USUAL_ROOM


class Request(Value):
    build: Build
    action: Action
    is_answered: bool = True
    name: str = ""
    address: int = 0
    source: int = 0
    size: int = 0
    follows: int | None = None
    """How many raw bytes."""
    options: Options | None = None
    buffer: Buffer | None = None
    texture: Texture | None = None
    footprint: Footprint | None = None
    error: RawFinding | None = None
    launch: Launch | None = None


class Reply(Value):
    """It names no size: the judge reads as many raw bytes as it asked for."""

    refusal: Literal["no-room", "not-in-build", "unreadable"] | None = None
    address: Annotated[int, Field(ge=0, lt=1 << 64)] | None = None
    outcome: Outcome | None = None
    profile: Profile | None = None
    is_as_given: bool = False
    """What was read is the whole of an input and has not changed, so its bytes do not follow."""
    written: Shadow = None
    known: Shadow = None
    location: Location | None = None
    garbage: tuple[RawFinding, ...] = ()


class Channel:
    """What is sent waits for `flush`, so that several small messages cost one wake-up. Large data passes the buffer."""

    def __init__(self, descriptor: int) -> None:
        self._reader = open(descriptor, "rb", _BATCH_BYTES, closefd=False)  # noqa: SIM115
        self._writer = open(descriptor, "wb", _BATCH_BYTES, closefd=False)  # noqa: SIM115

    def send(self, message: Value, *data: bytes | memoryview) -> None:
        text = message.model_dump_json().encode()
        self._writer.writelines((len(text).to_bytes(_LENGTH_BYTES), text, *data))

    def flush(self) -> None:
        self._writer.flush()

    def receive(self, kind: type[_Message], most: int | None = None) -> _Message:
        length = int.from_bytes(self.receive_bytes(_LENGTH_BYTES))
        if most and length > most:
            raise ValueError(f"a message of {length:,} bytes")
        return kind.model_validate_json(self.receive_bytes(length))

    def receive_bytes(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise EOFError
        return data
