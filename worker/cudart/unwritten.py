"""Which words of a managed allocation nobody has written.

The host's stores cannot be followed one by one. So each such word is given to it as `limits.UNWRITTEN_WORD`, and one
that comes back unchanged is still unwritten.
"""

import numpy as np
from numpy.typing import NDArray

from worker.engine import POISON, Footprint
from worker.model import limits

_WORD = 4
_PATTERN = limits.UNWRITTEN_WORD.to_bytes(_WORD, "little")
_POISONED = int.from_bytes([POISON] * _WORD)
_FEW_WORDS, _BY_CHANCE = 1024, 4
"""Among more words than that, so many lone matches may be random data."""


def filler(size: int) -> bytes:
    return (_PATTERN * (size // _WORD + 1))[:size]


class UnwrittenWords:
    """Bytes after the last whole word count as written."""

    def __init__(self, size: int) -> None:
        self._mask: NDArray[np.bool_] | None = np.ones(size // _WORD, np.bool_)
        """None once all are written."""

    def to_host(self, offset: int, data: bytes, written: NDArray[np.bool_] | None) -> bytes:
        """`data` is from the device, and `written` says which of its bytes are, where the engine knows."""
        if self._mask is None:
            return data
        lead = -offset % _WORD
        first, count = (offset + lead) // _WORD, max(0, len(data) - lead) // _WORD
        still = self._mask[first : first + count].copy()
        self._mask[offset // _WORD : -(-(offset + len(data)) // _WORD)] = False
        if written is None or not count or written.all():
            return data
        given = bytearray(data)
        words = np.frombuffer(given, np.uint32, count, lead)
        still &= (words == _POISONED) & ~written[lead : lead + count * _WORD].reshape(count, _WORD).any(axis=1)
        self._mask[first : first + count], words[still] = still, limits.UNWRITTEN_WORD
        return bytes(given)

    def to_device(self, address: int, data: bytes) -> Footprint | None:
        """Given the whole allocation as the host has left it, the bytes that hold a value. None if all do."""
        if (mask := self._mask) is None:
            return None
        mask &= np.frombuffer(data, np.uint32, len(mask)) == limits.UNWRITTEN_WORD
        if len(mask) > _FEW_WORDS and mask.any():
            lone = mask[1:-1] & ~mask[:-2] & ~mask[2:]
            if np.count_nonzero(lone) <= _BY_CHANCE:
                mask[1:-1] &= ~lone
        if not mask.any():
            self._mask = None
            return None
        halves = np.full(len(mask) // 2 * 2 + 2, 0x0F, np.uint8)  # Four bits for each word.
        halves[: len(mask)][mask] = 0
        bits = (halves[::2] | halves[1::2] << 4).tobytes()
        return Footprint(kind="write", address=address, size=len(data), bits=bits)
