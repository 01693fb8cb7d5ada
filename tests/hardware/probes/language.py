"""The operators of C++, 128-bit integers, and CUDA's atomics, warp functions and vector types."""

from tests.hardware.agreement import ANY_NAN, EITHER_NAN
from tests.hardware.probe import Suite, cuda, spellings

PREAMBLE = """
typedef unsigned long long u64;
typedef unsigned __int128 u128;
typedef __int128 s128;
__device__ u128 join(u64 high, u64 low) { return (u128)high << 64 | low; }
__device__ void split(u128 x, u64& high, u64& low) { high = x >> 64; low = x; }
struct Fields { int low : 5; unsigned middle : 11; long long high : 41; };
"""
WIDE = "b64 b64 = b64 b64 b64 b64"
CELL = "__shared__ decltype(a) cells[64]; auto* cell = cells + threadIdx.x; *cell = a;"


def _operators():
    for t in spellings("$(s|u)$(8|16|32|64)"):
        yield from cuda("a * b + (a ^ ~b)", f"{t} = {t} {t}")
        yield from cuda("d = b && b != -1 ? a / b : 0; e = b && b != -1 ? a % b : 0;", f"{t} {t} = {t} {t}")
        yield from cuda("d = a / 7; e = a % 10; f = a / 16;", f"{t} {t} {t} = {t}")
        yield from cuda("d = a >> (b & 7); e = a < b ? a : b;", f"{t} {t} = {t} {t}")
        yield from cuda("d = a; e = a;", f"f32 f64 = {t}")
        yield from cuda("a > 0 && a < 100 ? a : 0", f"{t} = f32")
    for t, bits in (("u32", 32), ("u64", 64)):
        yield from cuda(f"a << (b & {bits - 1}) | a >> (-b & {bits - 1})", f"{t} = {t} count")
        yield from cuda(f"d = a << 5 | a >> {bits - 5}; e = a >> 9 & 0x7FF;", f"{t} {t} = {t}")
    yield from cuda("a $(+|-|*|/) b", "f32 = f32 f32")
    yield from cuda("a $(+|-|*|/) b", "f64 = f64 f64", EITHER_NAN)
    for t in ("f32", "f64"):
        yield from cuda("d = -a; e = 1 / a;", f"{t} {t} = {t}")
        # ptxas may turn the choices into a minimum and a maximum, which give a NaN of their own.
        yield from cuda("a < 0 ? 0 : a > 1 ? 1 : a", f"{t} = {t}", ANY_NAN)
        yield from cuda("d = a < b; e = !(a >= b); f = a != b; g = a;", f"pred pred pred pred = {t} {t}")
    yield from cuda("Fields x; x.low = a; x.middle = a >> 3; x.high = a; d = x.low + x.middle + x.high;", "s64 = s64")


def _wide():
    for t in ("u128", "s128"):
        x, y = f"{t}(join(a, b))", f"{t}(join(c, z))"
        yield from cuda(f"split({x} $(+|-|*) {y}, d, e);", WIDE)
        yield from cuda(f"split({x} $(/|%) ({y} | 2), d, e);", WIDE)
        yield from cuda(f"split({x} $(<<|>>) (c & 127), d, e);", "b64 b64 = b64 b64 b32")
        yield from cuda(f"{x} < {y}", "pred = b64 b64 b64 b64")
        yield from cuda(f"d = {x}; e = {x};", "f32 f64 = b64 b64")
        for real in ("f32", "f64"):
            yield from cuda(f"split(a >= 0 && a < 1e38f ? {t}(a) : 0, d, e);", f"b64 b64 = {real}")


def _atomics():
    names = {
        "s32": "Add|Sub|Exch|Min|Max|And|Or|Xor|Add_block|Add_system",
        "u32": "Min|Max|Inc|Dec",
        "u64": "Add|Exch|Min|Max|And|Or|Xor",
        "s64": "Min|Max",
        "f32": "Add|Exch",
        "f64": "Add",
    }
    for t, choices in names.items():
        nans = [EITHER_NAN] if t == "f64" else []
        yield from cuda(f"{CELL} e = atomic$({choices})(cell, b); d = *cell;", f"{t} {t} = {t} {t}", *nans)
    for t in ("u16", "u32", "u64"):
        yield from cuda(f"{CELL} e = atomicCAS(cell, b, c); d = *cell;", f"{t} {t} = {t} {t} {t}")
    yield from cuda(f"{CELL} __threadfence$(|_block|_system)(); __syncwarp(); d = cells[threadIdx.x ^ 1];", "b32 = b32")


def _collectives():
    for t in ("f32", "s64", "f64"):
        yield from cuda("__shfl$(|_up|_down|_xor)_sync(~0u, a, 3, 8)", f"{t} = {t}")
    yield from cuda("__$(all|any|uni|ballot|match_any)_sync(~0u, a & 3)", "b32 = b32")
    yield from cuda("__match_all_sync(~0u, i / 48, &e)", "b32 s32 = b32")
    yield from cuda("__syncthreads_$(count|and|or)", "b32 = b32")
    yield from cuda("__reduce_$(add|min|max|and|or|xor)_sync(~0u, a)", "b32 = b32", oldest=80)


def _memory():
    for vector in ("char4", "uchar2", "short4", "ushort2", "int2", "float2"):
        yield from cuda(f"auto v = __$(ldg|ldcs)((const {vector}*)(in + i)); d = v.x; e = v.y;", "f64 f64 = b64")
    yield from cuda("__st$(wb|cg|cs|wt)((short2*)(out + i), make_short2(a, a >> 3)); d = out[i] + 1;", "b32 = b32")
    yield from cuda(f"{CELL} d = __isShared(cell); e = __isGlobal(in); f = __isLocal(in);", "b32 b32 b32 = b32")
    yield from cuda(f"{CELL} d = *(int*)__cvta_shared_to_generic(__cvta_generic_to_shared(cell));", "b32 = b32")
    yield from cuda(
        "char bytes[24]; memset(bytes, a, 24); memcpy(bytes + (b & 15), &a, 8); memcpy(&d, bytes + 7, 8);",
        "b64 = b64 b8",
    )


SUITES = [
    Suite("language", [*_operators(), *_wide(), *_atomics(), *_collectives(), *_memory()], PREAMBLE, is_ptx=False)
]
