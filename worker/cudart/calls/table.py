"""From a call's name and its raw words to the function that answers it."""

import inspect
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import NewType, TypeVar

from worker.cudart.context import Context
from worker.cudart.errors import Halt
from worker.cudart.streams import LEGACY, PER_THREAD

Int = NewType("Int", int)
"""A parameter of 32 bits, above which its word holds garbage. A plain `int` is a pointer or a size."""
Float = NewType("Float", float)
"""A parameter in single precision. A plain `float` is a double."""
Member = NewType("Member", int)
"""A word of a large struct that is passed by value. Those follow the words that registers hold."""
_Answer = TypeVar("_Answer", bound=Callable[..., int | None])

_REGISTERS = 6
_FLOATS = 2
"""The last of a call's words."""
_PER_THREAD = re.compile("_pt(sz|ds)$")
"""What `--default-stream per-thread` adds to a name."""
_TABLE: dict[str, tuple[Callable[..., int | None], list[object]]] = {}


def answers(*names: str) -> Callable[[_Answer], _Answer]:
    """The function takes the context and the call's first parameters. It gives None for `cudaSuccess`."""

    def enter(function: _Answer) -> _Answer:
        _, *parameters = inspect.signature(function).parameters.values()
        _TABLE.update(dict.fromkeys(names, (function, [each.annotation for each in parameters])))
        return function

    return enter


def answer(context: Context, name: str, words: Sequence[int]) -> int:
    plain = _PER_THREAD.sub("", name)
    context.default_stream, context.journal.name, name = LEGACY if plain == name else PER_THREAD, plain, plain
    if name not in _TABLE:
        raise Halt.because("unsupported.call", call=name)
    function, kinds = _TABLE[name]
    return function(context, *_arguments(kinds, words)) or 0


def _arguments(kinds: list[object], words: Sequence[int]) -> Iterator[float]:
    integers, members, floats = iter(words), iter(words[_REGISTERS:]), iter(words[-_FLOATS:])
    for kind in kinds:
        if kind is Float or kind is float:
            yield struct.unpack_from("<f" if kind is Float else "<d", next(floats).to_bytes(8, "little"))[0]
        elif kind is Member:
            yield next(members)
        else:
            yield _signed(next(integers)) if kind is Int else next(integers)


def _signed(word: int) -> int:
    return (word + (1 << 31)) % (1 << 32) - (1 << 31)
