"""The math library in float and double. Error bounds are those of the CUDA C++ Programming Guide."""

from dataclasses import replace

import numpy as np

from tests.hardware.agreement import ANY_NAN, NO_BOUND, absolute, ulps
from tests.hardware.probe import Suite, cuda

EXACT = "$(sqrt|fabs|ceil|floor|trunc|round|rint|nearbyint|logb)"
# The bound in ulps for float and for double. It is 0 where the code has no approximate instruction.
BOUNDS = {
    1: {
        "rsqrt": (2, 1), "cbrt": (1, 1), "rcbrt": (1, 1), "exp": (2, 0), "exp2": (2, 0), "exp10": (2, 0),
        "expm1": (1, 0), "log": (0, 1), "log2": (0, 1), "log10": (0, 1), "log1p": (0, 1), "sin": (0, 0), "cos": (0, 0),
        "tan": (4, 2), "sinpi": (0, 0), "cospi": (0, 0), "asin": (2, 2), "acos": (2, 2), "atan": (2, 2), "sinh": (3, 0),
        "cosh": (2, 1), "tanh": (2, 1), "asinh": (3, 3), "acosh": (4, 3), "atanh": (3, 2), "erf": (2, 2),
        "erfc": (4, 5), "erfinv": (2, 5), "erfcinv": (4, 6), "erfcx": (4, 4), "normcdf": (5, 5), "normcdfinv": (5, 8),
        "tgamma": (5, 10), "cyl_bessel_i0": (6, 6), "cyl_bessel_i1": (6, 6),
    },
    2: {"hypot": (0, 2), "rhypot": (2, 1), "atan2": (0, 0), "pow": (4, 2)},
    3: {"norm3d": (0, 2), "rnorm3d": (2, 1)},
    4: {"norm4d": (0, 2), "rnorm4d": (2, 1)},
}  # fmt: skip
# One NaN going in can meet another inside a function, and ptxas decides which of the two a double keeps.
GIVEN_NAN = ANY_NAN.where(lambda *operands: np.isnan(operands).any(axis=0))


def _library(t, f):
    double = t == "f64"
    one, two = f"{t} = {t}", f"{t} = {t} {t}"
    for count, functions in BOUNDS.items():
        for name, bounds in functions.items():
            yield from cuda(name + f, f"{t} =" + f" {t}" * count, *([ulps(bounds[double])] if bounds[double] else []))
    near_zeros = NO_BOUND.where(lambda a: (a > (-23.0001 if double else -10.001)) & (a < -2.2637))
    yield from cuda(f"lgamma{f}", one, ulps(4 if double else 6), near_zeros)
    far = absolute(5e-12 if double else 2.2e-6)
    yield from cuda(f"$(j0|j1|y0|y1){f}", one, ulps(7 if double else 9), far.where(lambda a: abs(a) >= 8))
    yield from cuda(f"jn{f}(3, a)", one, far)
    yield from cuda(f"yn{f}(3, a)", one, ulps(10), far.where(lambda a: abs(a) >= 3))
    yield from cuda(EXACT + f, one)
    yield from cuda(f"$(fmod|remainder|fdim|fmin|fmax|copysign|nextafter){f}", two)
    yield from cuda(f"fma{f}", f"{t} = {t} {t} {t}")
    yield from cuda(f"$(ldexp|scalbn){f}", f"{t} = {t} s16")
    yield from cuda(f"$(lrint|lround|llrint|llround|ilogb){f}", f"s64 = {t}")
    yield from cuda("$(isnan|isinf|isfinite|signbit)", f"pred = {t}")
    yield from cuda(f"$(sincos|sincospi){f}(a, &d, &e);", f"{t} {t} = {t}")
    yield from cuda(f"modf{f}(a, &e)", f"{t} {t} = {t}")
    yield from cuda(f"frexp{f}(a, &e)", f"{t} s32 = {t}")
    yield from cuda(f"remquo{f}(a, b, &e)", f"{t} s32 = {t} {t}")


SUITES = [
    Suite("math_float", [*_library("f32", "f")], is_ptx=False),
    Suite("math_double", [replace(p, leeway=(*p.leeway, GIVEN_NAN)) for p in _library("f64", "")], is_ptx=False),
]
