"""C's format strings, as the device's printf reads them."""

import re
import struct
from collections.abc import Callable

_CONVERSION = re.compile(rb"%([-+ #0]*)(\*|\d{0,3})(?:\.(\*|\d{0,3}))?(hh?|ll?|z|j|t)?([diuoxXcspfFeEgGaA%])")
_MAX_WIDTH = 999


def render(
    template: bytes, arguments: int, number: Callable[[int, int], int], string: Callable[[int], bytes]
) -> tuple[bytes, int]:
    """The text and the number of arguments. They lie at `arguments`, each aligned to its size."""
    offset = count = 0

    def take(width: int) -> int:
        nonlocal offset, count
        offset, count = -(-offset // width) * width + width, count + 1
        return number(arguments + offset - width, width)

    def convert(match: re.Match[bytes]) -> bytes:
        flags, width, precision, length, kind = match.groups()
        if kind == b"%":
            return b"%"
        width, precision = (b"%d" % min(take(4), _MAX_WIDTH) if part == b"*" else part for part in (width, precision))
        layout = b"%" + flags + width + (b"" if precision is None else b"." + precision)
        if kind in b"fFeEgGaA":
            (real,) = struct.unpack("d", struct.pack("Q", take(8)))
            return re.sub(rb"\.?0*p", b"p", real.hex().encode()) if kind in b"aA" else (layout + kind) % real
        if kind in b"sp":
            return (layout + b"s") % (string(take(8)) if kind == b"s" else b"%#x" % take(8))
        if kind == b"c":
            return (layout + b"c") % (take(4) & 0xFF)
        bits = {None: 32, b"h": 16, b"hh": 8}.get(length, 64)
        value = take(8 if bits == 64 else 4) % 2**bits
        text: bytes = (layout + kind) % (value - 2**bits if kind in b"di" and value >> bits - 1 else value)
        return text

    return _CONVERSION.sub(convert, template), count
