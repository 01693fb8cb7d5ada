"""Arithmetic and comparisons on floats of every width. The error bounds are the PTX ISA's."""

from math import pi

from tests.hardware.agreement import EITHER_NAN, NO_BOUND, absolute, relative, ulps
from tests.hardware.probe import Suite, ptx

MODE = ".$(rn|rz|rm|rp)"
FTZ = "$(|.ftz)"
RELATION = ".$(eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan)"
SINE = (
    absolute(2**-20.5),
    absolute(2**-14.7).where(lambda a: abs(a) > 2 * pi),
    NO_BOUND.where(lambda a: abs(a) > 100 * pi),
)
# No subnormal result can meet a relative bound, so it gets the error that the smallest normal one may have.
HALF_POWER = (relative(2**-9.9), absolute(2**-9.9 * 2**-14))
LOGARITHM = (relative(2**-22), absolute(2**-22).where(lambda a: (a > 0.5) & (a < 2)))


def _signatures(t):
    return (f"{t} =" + f" {t}" * count for count in (1, 2, 3))


def _ieee(t, ftz, sat, *nans):
    one, two, three = _signatures(t)
    yield from ptx(f"$(add|sub|mul)$(|.rn|.rz|.rm|.rp){ftz}{sat}.{t}", two, *nans)
    yield from ptx(f"fma{MODE}{ftz}{sat}.{t}", three, *nans)
    yield from ptx(f"mad{MODE}.{t}", three, *nans)
    # With the rounded product taken off again, only a truly fused instruction leaves anything.
    yield from ptx(f"mul.rn.{t} d, a, b; neg.{t} d, d; fma{MODE}.{t} d, a, b, d", two, *nans)
    yield from ptx(f"div{MODE}{ftz}.{t}", two, *nans)
    yield from ptx(f"$(rcp|sqrt){MODE}{ftz}.{t}", one)
    yield from ptx(f"$(abs|neg){ftz}.{t}", one)
    yield from ptx(f"$(min|max){ftz}.{t}", two, *nans)
    yield from ptx(f"copysign.{t}", two)
    yield from ptx(f"testp.$(finite|infinite|number|notanumber|normal|subnormal).{t}", f"pred = {t}")
    yield from ptx(f"setp{RELATION}{ftz}.{t}", f"pred = {t} {t}")
    yield from ptx(f"setp.$(lt|geu).xor.{t} d|e, a, b, c", f"pred pred = {t} {t} pred")
    yield from ptx(f"set.$(lt|neu){ftz}.$(u32|s32|f32).{t}", f"b32 = {t} {t}")


def _single():
    one, two, _ = _signatures("f32")
    yield from _ieee("f32", FTZ, "$(|.sat)")
    yield from ptx(f"$(min|max){FTZ}.NaN.f32", two)
    # Results on either side of the smallest normal number, where it matters when the flush is decided.
    near_one = "sub.u32 t, 0x3F800020, thread;"
    yield from ptx(f"{near_one} mul{MODE}{FTZ}.f32 d, t, 0f0080000$(0|1|3)", "f32 = pred")
    yield from ptx(f"{near_one} fma{MODE}{FTZ}.f32 d, t, 0f00800001, 0f80000000", "f32 = pred")
    yield from ptx(f"{near_one} div{MODE}{FTZ}.f32 d, 0f00800001, t", "f32 = pred")
    below = "cvt.u64.u32 w, thread; mad.lo.s64 w, w, -0x4000000, 0x3810000000000000;"
    yield from ptx(f"{below} cvt{MODE}{FTZ}.f32.f64 d, w", "f32 = pred")
    yield from ptx(f"div.$(approx|full){FTZ}.f32", two, ulps(2))
    yield from ptx(f"rcp.approx{FTZ}.f32", one, ulps(1))
    yield from ptx(f"sqrt.approx{FTZ}.f32", one, relative(2**-23))
    yield from ptx(f"rsqrt.approx{FTZ}.f32", one, relative(2**-22.9))
    yield from ptx(f"$(sin|cos).approx{FTZ}.f32", one, *SINE)
    yield from ptx(f"lg2.approx{FTZ}.f32", one, *LOGARITHM)
    yield from ptx(f"ex2.approx{FTZ}.f32", one, ulps(2))
    yield from ptx("tanh.approx.f32", one, relative(2**-11))


def _double():
    yield from _ieee("f64", "", "", EITHER_NAN)
    # The ISA gives no bound for these. The first is CUDA's rsqrt(); the others fill only the upper word.
    yield from ptx("rsqrt.approx.f64", "f64 = f64", ulps(1))
    yield from ptx("$(rcp|rsqrt).approx.ftz.f64", "f64 = f64", ulps(2**32))


def _half():
    for t in ("f16", "f16x2"):
        one, two, three = _signatures(t)
        yield from ptx(f"$(add|sub|mul)$(|.rn){FTZ}$(|.sat).{t}", two)
        yield from ptx(f"fma.rn{FTZ}$(|.sat|.relu).{t}", three)
        yield from ptx(f"$(abs|neg){FTZ}.{t}", one)
        yield from ptx(f"$(min|max){FTZ}$(|.NaN).{t}", two)
        yield from ptx(f"tanh.approx.{t}", one, absolute(2**-10.987))
        yield from ptx(f"ex2.approx.{t}", one, *HALF_POWER)
        yield from ptx(f"set{RELATION}.{t}.{t}", two)
        yield from ptx(f"set.$(lt|equ){FTZ}.$(u32|s32).{t}", f"b32 = {t} {t}")
    near_one = "sub.u32 t, 0x3C20, thread; cvt.u16.u32 a, t;"
    yield from ptx(f"{near_one} mov.b16 d, 0x40$(0|1|3); mul{FTZ}.f16 d, d, a", "f16 = f16")
    yield from ptx(f"setp{RELATION}{FTZ}.f16", "pred = f16 f16")
    yield from ptx(f"setp{RELATION}{FTZ}.f16x2 d|e, a, b", "pred pred = f16x2 f16x2")
    yield from ptx("setp.lt.$(and|or).f16x2 d|e, a, b, !c", "pred pred = f16x2 f16x2 pred")
    yield from ptx("set.gt.$(u16|s16).f16", "b16 = f16 f16")
    yield from ptx("set.gt.f16.f32", "f16 = f32 f32")
    for t in ("bf16", "bf16x2"):
        one, two, three = _signatures(t)
        yield from ptx(f"fma.rn$(|.relu).{t}", three)
        yield from ptx(f"$(abs|neg).{t}", one)
        yield from ptx(f"$(min|max)$(|.NaN).{t}", two)


SUITES = [Suite("single", [*_single()]), Suite("double", [*_double()]), Suite("half", [*_half()])]
