"""The numbers by which the program knows its graphs, nodes and pools, and the memory that we lend it."""

from itertools import count
from typing import TypeVar

from worker.cudart.errors import Error, Rejected
from worker.cudart.graphs import Executable, Graph, Node
from worker.cudart.pages import rounded_up
from worker.cudart.pools import Pool
from worker.cudart.process import HostProcess

_Kind = TypeVar("_Kind", Graph, Executable, Node, Pool)
_NAMES = {Graph: "graph", Executable: "executable graph", Node: "node", Pool: "memory pool"}
_ARENA, _ALIGNMENT = 1 << 16, 64


class Handles:
    def __init__(self) -> None:
        self._by_handle: dict[int, object] = {}
        self._handles: dict[object, int] = {}
        self._next = count(0x100_0008, 16)

    def of(self, made: Graph | Executable | Node | Pool) -> int:
        if made not in self._handles:
            self._handles[made] = handle = next(self._next)
            self._by_handle[handle] = made
        return self._handles[made]

    def find(self, handle: int, kind: type[_Kind]) -> _Kind:
        found = self._by_handle.get(handle)
        if not isinstance(found, kind):
            raise Rejected("api-error.handle", what=_NAMES[kind])
        return found

    def destroy(self, handle: int, kind: type[_Kind]) -> _Kind:
        found = self.find(handle, kind)
        del self._handles[found], self._by_handle[handle]
        return found


class Loans:
    """Some calls answer with a pointer to memory that is the runtime's."""

    def __init__(self, process: HostProcess) -> None:
        self._process, self._spare = process, range(0)
        self._places: dict[object, range] = {}

    def place(self, owner: object, size: int) -> int:
        """An address, which stays the owner's until it asks again."""
        size = rounded_up(size or 1, _ALIGNMENT)
        if len(self._places.get(owner, ())) < size:
            if len(self._spare) < size:
                if (first := self._process.map(max(size, _ARENA), _ALIGNMENT)) is None:
                    raise Rejected("api-error.no-room-for-answer", error=Error.MEMORY_ALLOCATION)
                self._spare = range(first, first + max(size, _ARENA))
            self._places[owner], self._spare = self._spare[:size], self._spare[size:]
        return self._places[owner].start

    def lend(self, owner: object, data: bytes) -> int:
        self._process.write(address := self.place(owner, len(data)), data)
        return address
