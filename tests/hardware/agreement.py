"""When the simulator agrees with the card: every bit is the same, unless one of the probe's leeways covers it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tests.hardware.values import KINDS


@dataclass(frozen=True)
class Pairs:
    """One result of a probe, as numbers."""

    card: np.ndarray
    simulator: np.ndarray
    ulp: np.ndarray
    """At the larger of the two."""
    operands: list[np.ndarray]

    def within(self, error):
        """No bound excuses an infinity, a NaN or the sign of a zero."""
        distance = abs(self.card - self.simulator)
        return (distance <= error) & (distance > 0) & np.isfinite(distance)


@dataclass(frozen=True)
class Leeway:
    covers: Callable[[Pairs], np.ndarray]

    def where(self, condition):
        """`condition` is given the operands."""
        return Leeway(lambda pairs: self.covers(pairs) & condition(*pairs.operands))


def ulps(count):
    return Leeway(lambda pairs: pairs.within(count * pairs.ulp))


def absolute(error):
    """A bound on the distance from the true value, which the simulator rounds."""
    return Leeway(lambda pairs: pairs.within(error + pairs.ulp / 2))


def relative(error):
    return Leeway(lambda pairs: pairs.within(error * abs(pairs.simulator) + pairs.ulp / 2))


NO_BOUND = Leeway(lambda pairs: np.isfinite(pairs.card) & np.isfinite(pairs.simulator))
ANY_NAN = Leeway(lambda pairs: np.isnan(pairs.card) & np.isnan(pairs.simulator))
EITHER_NAN = ANY_NAN.where(lambda *operands: sum(map(np.isnan, operands)) > 1)
"""Of two NaNs a double keeps one, by an order of operands that ptxas is free to change."""


def _numbers(bits, name, lane):
    kind = KINDS[name]
    width = kind.bits // kind.lanes
    bits = (bits >> np.uint64(width * lane * (kind.lanes > 1))).astype(f"u{width // 8}")
    if name.startswith("bf16"):
        return (bits.astype(np.uint32) << 16).view(np.float32).astype(float)
    return bits.view(f"{'f' if kind.precision else 'i' if name[0] == 's' else 'u'}{width // 8}").astype(float)


def _ulp(card, simulator, kind):
    least_exponent = 3 - 2 ** (kind.bits // kind.lanes - kind.precision - 1)
    larger = np.maximum(abs(card), abs(simulator))
    return np.ldexp(1.0, np.maximum(np.frexp(larger)[1], least_exponent) - kind.precision)


def disagreements(probe, operands, card, simulator):
    """Which rows of the results differ by more than the probe allows."""
    wrong = np.zeros(len(card), np.bool_)
    for name, theirs, ours in zip(probe.results, card.T, simulator.T, strict=True):
        kind = KINDS[name]
        width = kind.bits // kind.lanes
        for lane in range(kind.lanes):
            differs = (theirs ^ ours) >> np.uint64(width * lane) & np.uint64(2**width - 1) != 0
            with np.errstate(all="ignore"):
                both = _numbers(theirs, name, lane), _numbers(ours, name, lane)
                given = [_numbers(*column, lane) for column in zip(operands.T, probe.operands, strict=True)]
                for leeway in probe.leeway if kind.precision else ():
                    differs &= ~leeway.covers(Pairs(*both, _ulp(*both, kind), given))
            wrong |= differs
    return wrong


def difference(probe, operands, card, simulator):
    """In words, or None. In place of its output, `simulator` may be the reason why there is none."""
    if isinstance(simulator, str):
        return f"{probe.name}: {simulator}"
    if card.printed != simulator.printed:
        return f"{probe.name}: the card printed {card.printed!r}, not {simulator.printed!r}"
    rows = np.flatnonzero(disagreements(probe, operands, card.results, simulator.results))
    examples = (
        "\n    {} gave {}, not {}".format(
            *(" ".join(map(hex, table[row].tolist())) for table in (operands, simulator.results, card.results))
        )
        for row in rows[:: 1 + len(rows) // 4]
    )
    return f"{probe.name}: {len(rows)} of {len(operands)} differ{''.join(examples)}" if len(rows) else None
