"""The simulator's process. A student's PTX drives what runs here, so it is given nothing but PTX, inputs and launches.

It serves both builds of one submission. A fault of ours ends it, and the judge then reports an error.
"""

import faulthandler
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worker.engine import Contents, NoRoom, NotInBuild
from worker.model.errors import WarpgradeError
from worker.ptx.parser import parse
from worker.ptx.tokens import PtxSyntaxError
from worker.simulator.core.library import library
from worker.simulator.engine import Simulator
from worker.simulator.messages import Build, Channel, Load, Reply, Request, Shadow
from worker.simulator.program.program import Program

_Answer = tuple[Reply, list[bytes | memoryview]]


def preload() -> None:
    for message in (Load, Request, Reply):
        message.model_rebuild()
    with suppress(WarpgradeError):  # A command has said so already, and each job says so again.
        library()


def main(threads: str, judge: int) -> int:
    faulthandler.enable()
    with suppress(EOFError, ConnectionError):
        Server(Channel(judge), int(threads)).serve()
    return 0


class Server:
    def __init__(self, judge: Channel, threads: int) -> None:
        self._judge, self._threads = judge, threads
        self._load = judge.receive(Load)
        self._simulators: dict[Build, Simulator | None] = {}
        self._inputs: dict[tuple[Build, int], bytes] = {}
        """By address. The judge looks at each after every launch, and need not be sent what it has."""

    def serve(self) -> None:
        self._simulator("checked")  # Meanwhile the judge reads the declarations, and makes the first inputs.
        while True:
            request = self._judge.receive(Request)
            data = None if request.follows is None else self._judge.receive_bytes(request.follows)
            simulator = self._simulator(request.build)
            if request.is_answered:
                reply, following = self._answer(simulator, request, data)
                self._judge.send(reply, *following)
                self._judge.flush()
                del following
            elif simulator:
                self._perform(simulator, request, data)
            del data  # It may be large, and a launch may be next.

    def _simulator(self, build: Build) -> Simulator | None:
        """Many a wrong submission never needs the optimised build. None where the PTX cannot be read."""
        if build not in self._simulators:
            self._simulators[build] = None
            with suppress(PtxSyntaxError):
                self._simulators[build] = Simulator(
                    Program(parse(self._load.ptx[build], self._load.files)), self._load.room
                )
        return self._simulators[build]

    def _answer(self, simulator: Simulator | None, request: Request, data: bytes | None) -> _Answer:
        if not simulator:
            return Reply(refusal="unreadable"), []
        try:
            if request.action == "read":
                given = self._inputs.get((request.build, request.address))
                return _packed(simulator.read(request.address, request.size), given)
            return self._perform(simulator, request, data) or Reply(), []
        except (NoRoom, MemoryError):
            return Reply(refusal="no-room"), []
        except NotInBuild:
            return Reply(refusal="not-in-build"), []

    def _perform(self, simulator: Simulator, request: Request, data: bytes | None) -> Reply | None:
        match request.action:
            case "configure" if request.options:
                simulator.configure(replace(request.options, threads=self._threads))
            case "reset":
                self._inputs = {place: each for place, each in self._inputs.items() if place[0] != request.build}
                simulator.reset()
            case "free":
                simulator.free(request.address)
            case "write" if data is not None:
                simulator.write(request.address, data)
            case "copy":
                simulator.copy(request.address, request.source, request.size)
            case "allocate" if request.buffer:
                address = simulator.allocate(request.buffer, data)
                if request.buffer.is_input and data:
                    self._inputs[request.build, address] = data
                return Reply(address=address)
            case "bind" if request.texture:
                return Reply(address=simulator.bind(request.texture))
            case "unbind":
                simulator.unbind(request.address)
            case "scatter" if request.footprint and data is not None:
                simulator.scatter(request.footprint, data, request.error)
            case "locate":
                return Reply(address=simulator.locate(request.name))
            case "launch" if request.launch:
                return Reply(outcome=simulator.launch(request.launch))
            case "profile":
                return Reply(profile=simulator.profile(request.name))
            case _:
                raise ValueError(f"an incomplete request to {request.action}")
        return None


def _packed(contents: Contents, given: bytes | None) -> _Answer:
    is_as_given = contents.data == given
    following: list[bytes | memoryview] = [] if is_as_given else [contents.data]

    def shadow(array: NDArray[Any] | None) -> Shadow:
        if array is None:
            return None
        flat = np.ascontiguousarray(array[:1] if array.strides == (0,) else array).view(np.uint8)
        if len(flat) and (flat[0] == flat[-1] == flat.min() == flat.max()):
            return int(flat[0])
        following.append(flat.data)
        return "follows"

    written, known = shadow(contents.written), shadow(contents.known)
    location, garbage = contents.location, contents.garbage
    return Reply(is_as_given=is_as_given, written=written, known=known, location=location, garbage=garbage), following
