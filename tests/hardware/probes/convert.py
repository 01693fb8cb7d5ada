"""Every `cvt` between integers and floats, bar the formats that only tensor cores take."""

from itertools import product

from tests.hardware.probe import Suite, ptx, spellings

INTEGERS = spellings("$(u|s)$(8|16|32|64)")
FLOATS = ("f16", "f32", "f64")
MODE = ".$(rn|rz|rm|rp)"
INTEGRAL = ".$(rni|rzi|rmi|rpi)"
SAT = "$(|.sat)"


def _range(t):
    bits = int(t[1:])
    return (0, 2**bits) if t[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1))


def _between_integers():
    for to, source in product(INTEGERS, repeat=2):
        (low, high), (least, most) = _range(to), _range(source)
        yield from ptx(f"cvt{'' if low <= least and most <= high else SAT}.{to}.{source}", f"{to} = {source}")
    # A register may be wider than the type: a source is chopped and a result extended.
    yield from ptx("cvt.$(u|s)$(8|16|32).$(u|s)$(8|16|32)", "b64 = b64")


def _with_integers():
    for real, integer in product(FLOATS, INTEGERS):
        ftz = "$(|.ftz)" if real == "f32" else ""
        yield from ptx(f"cvt{INTEGRAL}{ftz}.{integer}.{real}", f"{integer} = {real}")
        yield from ptx(f"cvt.rni.sat.{integer}.{real}", f"b64 = {real}")
        yield from ptx(f"cvt$(.rn|.rz|.rm|.rp|.rn.sat).{real}.{integer}", f"{real} = {integer}")


def _between_floats():
    for to, source in product(FLOATS, repeat=2):
        ftz = "$(|.ftz)" if "f32" in (to, source) else ""
        mode = "$(|.rni|.rzi|.rmi|.rpi)" if to == source else MODE if to < source else ""
        yield from ptx(f"cvt{mode}{ftz}{SAT}.{to}.{source}", f"{to} = {source}")
    for t in ("f16", "bf16"):
        yield from ptx(f"cvt.$(rn|rz).relu.{t}.f32", f"{t} = f32")
        yield from ptx(f"cvt.$(rn|rz)$(|.relu).{t}x2.f32", f"{t}x2 = f32 f32")
    yield from ptx("cvt.$(rn|rz).bf16.f32", "bf16 = f32")
    yield from ptx("cvt.f32.bf16", "f32 = bf16")


SUITES = [Suite("convert", [*_between_integers(), *_with_integers(), *_between_floats()])]
