"""CUDA's intrinsics. Error bounds are those of the CUDA C++ Programming Guide."""

from math import pi

from tests.hardware.agreement import EITHER_NAN, NO_BOUND, Leeway, absolute, relative, ulps
from tests.hardware.probe import Suite, cuda

MODE = "_$(rn|rz|ru|rd)"
ONE, TWO, THREE = (("b32 =" + " b32" * count) for count in (1, 2, 3))


def _integer():
    yield from cuda("__$(brev|clz|ffs|popc|nv_bswap32)", ONE)
    yield from cuda("__$(brevll|clzll|ffsll|popcll|nv_bswap64)", "b64 = b64")
    yield from cuda("__$(hadd|rhadd|uhadd|urhadd|mul24|umul24|mulhi|umulhi)", "s32 = s32 s32")
    yield from cuda("__$(mul64hi|umul64hi)", "b64 = b64 b64")
    yield from cuda("__$(sad|usad|byte_perm)", THREE)
    yield from cuda("__funnelshift_$(l|lc|r|rc)", "b32 = b32 b32 count")
    yield from cuda("__fns(a, b & 31, $(1|-2))", "b32 = b32 count")
    for t in ("s32", "u32"):
        yield from cuda("__$(dp4a|dp2a_lo|dp2a_hi)", f"{t} = {t} {t} {t}")


def _simd():
    yield from cuda("__v$(abs|absss|neg|negss)$(2|4)", ONE)
    yield from cuda("__v$(add|sub)$(|ss|us)$(2|4)", TWO)
    yield from cuda("__v$(absdiff|avg|max|min|sad)$(s|u)$(2|4)", TWO)
    yield from cuda("__vhaddu$(2|4)", TWO)
    yield from cuda("__v$(cmp|set)$(eq|ne|ges|geu|gts|gtu|les|leu|lts|ltu)$(2|4)", TWO)
    yield from cuda("__vi$(addmax|min3)_$(s32|u32|s32_relu|s16x2|u16x2|s16x2_relu)", THREE)
    yield from cuda("__vibmax_s16x2(a, b, &e, &f)", "b32 pred pred = b32 b32")


def _rounded():
    for t, letter, fma, *nans in (("f32", "f", "fmaf"), ("f64", "d", "fma", EITHER_NAN)):
        yield from cuda(f"__{letter}$(add|mul|div){MODE}", f"{t} = {t} {t}", *nans)
        yield from cuda(f"__{letter}$(rcp|sqrt){MODE}", f"{t} = {t}")
        yield from cuda(f"__{fma}{MODE}", f"{t} = {t} {t} {t}", *nans)
    for real, name in (("f32", "float"), ("f64", "double")):
        yield from cuda(f"__{name}2$(int|uint|ll|ull){MODE}", f"s64 = {real}")
        yield from cuda(f"__$(ll|ull)2{name}{MODE}", f"{real} = s64")
    yield from cuda(f"__$(int|uint)2float{MODE}", "f32 = s32")
    yield from cuda(f"__double2float{MODE}", "f32 = f64")
    yield from cuda("__double2$(hi|lo)int", "b32 = f64")
    yield from cuda("__hiloint2double", "f64 = b32 b32")
    yield from cuda("__$(saturatef|frsqrt_rn)", "f32 = f32")


def _growing(slope):
    return Leeway(lambda pairs: pairs.within((2 + abs(slope * pairs.operands[0]) // 1) * pairs.ulp))


def _fast():
    one = "f32 = f32"
    yield from cuda("__expf", one, _growing(1.173))
    yield from cuda("__exp10f", one, _growing(2.97))
    for name, near_one, elsewhere in (("logf", -21.41, 3), ("log2f", -22, 2), ("log10f", -24, 3)):
        yield from cuda(f"__{name}", one, ulps(elsewhere), absolute(2**near_one).where(lambda a: (a >= 0.5) & (a <= 2)))
    for name, error in (("sinf", -21.41), ("cosf", -21.19)):
        yield from cuda(f"__{name}", one, absolute(2**error), NO_BOUND.where(lambda a: abs(a) > pi))
    yield from cuda("__tanhf", one, relative(2**-11))
    yield from cuda("__fdividef", "f32 = f32 f32", ulps(2))


SUITES = [Suite("intrinsics", [*_integer(), *_simd(), *_rounded(), *_fast()], is_ptx=False)]
