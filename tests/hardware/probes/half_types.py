"""cuda_fp16.h and cuda_bf16.h."""

from tests.hardware.agreement import absolute
from tests.hardware.probe import Suite, cuda

MODE = "_$(rn|rz|ru|rd)"
CELL = "auto* cell = (decltype(a)*)(out + 2 * i); *cell = a;"


def _functions(t, name):
    p = f"{t}x2"
    pair = "half2" if t == "f16" else "bfloat162"
    # Ampere added the instructions behind these; bfloat16 has no fused form at all before it.
    fused = 75 if t == "f16" else 80
    for kind, n in ((t, ""), (p, "2")):
        one, two, three = (f"{kind} =" + f" {kind}" * count for count in (1, 2, 3))
        yield from cuda(f"__h$(add|sub|mul){n}$(|_sat)", two)
        yield from cuda(f"__h$(min|max){n}$(|_nan)", two)
        yield from cuda(f"__h$(abs|neg){n}", one)
        yield from cuda(f"__hfma{n}$(|_sat)", three, oldest=fused)
        yield from cuda(f"__hfma{n}_relu", three, oldest=80)
        yield from cuda(f"__h{n}div", two)
        yield from cuda(f"h{n}$(ceil|floor|rint|trunc|sqrt|rsqrt|rcp|exp|exp2|exp10|log|log2|log10|sin|cos|tanh)", one)
        yield from cuda(f"h{n}tanh_approx", one, absolute(2**-10.987 if t == "f16" else 2**-8))
        yield from cuda("__shfl_xor_sync(~0u, a, 3)", one)
        yield from cuda(f"{CELL} e = atomicAdd(cell, b); d = __ldcg(cell);", f"{kind} {two}")
    yield from cuda("__hcmadd", f"{p} = {p} {p} {p}", oldest=fused)
    yield from cuda("__h$(eq|ne|lt|ge|equ|neu|gtu|leu)", f"pred = {t} {t}")
    yield from cuda("__h$(eq|lt|geu)2", f"{p} = {p} {p}")
    yield from cuda("__h$(ne2_mask|leu2_mask|bgt2|bneu2)", f"b32 = {p} {p}")
    yield from cuda("__h$(isnan|isinf)", f"s32 = {t}")
    yield from cuda(f"__float2{name}{MODE}", f"{t} = f32")
    yield from cuda(f"__double2{name}", f"{t} = f64")
    yield from cuda(f"__{name}2float", f"f32 = {t}")
    yield from cuda(f"__{name}2$(short|ushort|int|uint|ll|ull)_$(rn|rz|rd)", f"s64 = {t}")
    yield from cuda(f"__{name}2$(char|uchar)_rz", f"s32 = {t}")
    yield from cuda(f"__$(short|ushort|int|uint|ll|ull)2{name}_$(rn|rz|ru)", f"{t} = s64")
    yield from cuda(f"__floats2{pair}_rn", f"{p} = f32 f32")
    yield from cuda("__$(low|high)2float", f"f32 = {p}")
    yield from cuda("__lowhigh2highlow", f"{p} = {p}")
    yield from cuda(f"__$(lows|highs)2{pair}", f"{p} = {p} {p}")


SUITES = [
    Suite("fp16", [*_functions("f16", "half")], "#include <cuda_fp16.h>\n", is_ptx=False),
    Suite("bf16", [*_functions("bf16", "bfloat16")], "#include <cuda_bf16.h>\n", is_ptx=False),
]
