"""Every form of the tensor cores' instructions as a kernel. Each block is one warp, with its own operands."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from tests.hardware.probe import spellings
from tests.hardware.values import KINDS

BITS = {"f64": 64, "f32": 32, "tf32": 32, "s32": 32, "f16": 16, "bf16": 16, "s8": 8, "u8": 8, "s4": 4, "u4": 4, "b1": 1}
TILE_BYTES = 2048
WARPS = 32
_WIDE_SHAPES = "$(m16n16k16|m8n32k16|m32n8k16)"
_LAYOUTS = "$(row|col).$(row|col)"
_KERNEL = """
.visible .entry {name}(.param .u64 operands, .param .u64 results) {{
.reg .b32 lane, warp, t, u, r<32>; .reg .f64 w<8>; .reg .b64 in, out, my_in, my_out;
mov.u32 lane, %laneid; mov.u32 warp, %ctaid.x;
ld.param.u64 in, [operands]; cvta.to.global.u64 in, in; mad.wide.u32 in, warp, {operand_bytes}, in;
ld.param.u64 out, [results]; cvta.to.global.u64 out, out; mad.wide.u32 out, warp, {result_bytes}, out;
mad.wide.u32 my_in, lane, {own_operands}, in; mad.wide.u32 my_out, lane, {own_results}, out;
{code}
ret;
}}
"""


@dataclass(frozen=True)
class Fragment:
    """Some registers of each lane."""

    type: str
    count: int
    first: int = 0

    @property
    def width(self):
        return 8 if self.type == "f64" else 4

    @property
    def names(self):
        return [f"{'w' if self.type == 'f64' else 'r'}{self.first + n}" for n in range(self.count)]

    def __str__(self):
        return f"{{{', '.join(self.names)}}}"

    def loaded(self):
        places = enumerate(self.names, self.first)
        return "".join(f"ld.global.b{8 * self.width} {name}, [my_in+{n * self.width}];" for n, name in places)

    def stored(self):
        places = enumerate(self.names)
        return "".join(f"st.global.b{8 * self.width} [my_out+{n * self.width}], {name};" for n, name in places)


@dataclass(frozen=True)
class Probe:
    name: str
    code: str
    operand_bytes: int
    """For each warp, as are the results."""
    result_bytes: int
    factors: tuple[Fragment, ...] = ()
    """The operands of arithmetic: A, B and C of a multiplication."""

    @cached_property
    def operands(self):
        if not self.factors:
            # Warp n has bit n of each bit's own position, so the results spell out where every bit came from.
            planes = np.arange(1, 8 * self.operand_bytes + 1) >> np.arange(15)[:, None] & 1
            return np.packbits(planes.astype(np.uint8), axis=1, bitorder="little")
        columns = [_values(fragment, role, self.name) for role, fragment in zip("abc", self.factors, strict=False)]
        return np.concatenate(columns, axis=2).reshape(WARPS, -1)

    def blank_results(self):
        return np.zeros((len(self.operands), self.result_bytes), np.uint8)

    def kernel(self, name):
        sizes = {"own_operands": self.operand_bytes // 32, "own_results": self.result_bytes // 32}
        return _KERNEL.format_map(vars(self) | sizes | {"name": name})


def module(probes):
    kernels = (probe.kernel(f"probe{n}") for n, probe in enumerate(probes))
    return ".version 9.0\n.target sm_80\n.address_size 64\n" + "".join(kernels)


def _noise(seed, shape):
    return np.frombuffer(hashlib.shake_128(seed.encode()).digest(8 * int(np.prod(shape))), "<u8").reshape(shape)


def _values(fragment, role, seed):
    """The bytes of a fragment, by warp and lane."""
    if "f" not in fragment.type:
        noise = _noise(seed + role, (WARPS, 32, fragment.count)).astype("<u4")
        if role == "c":  # Near enough to either end of the range to pass it.
            shifts = 12 + np.arange(WARPS // 2)[:, None, None]
            noise[::2] = 2**31 + (noise[::2].view("<i4") >> shifts)
        return noise.view(np.uint8)
    kind = KINDS[fragment.type.removeprefix("t")]
    noise = _noise(seed + role, (WARPS, 32, 8 * fragment.width * fragment.count // kind.bits))
    rows = [_floats(kind, row, warp % 16, role) for warp, row in enumerate(noise)]
    return np.array(rows).astype(f"<u{kind.bits // 8}").view(np.uint8)


def _floats(kind, noise, style, role):
    """Each style is hard in its own way: by cancellation, by range, or by what is not a number."""
    point = kind.precision - 1
    bias, sign = (1 << kind.bits - point - 2) - 1, 1 << kind.bits - 1
    dice = (noise * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)).astype(np.int64)
    low, high = -bias * 4 // 7, bias // 2
    centre, spread = {
        2: (0, 0),
        3: (0, 6),
        4: (0, 14),
        5: (8 if role == "c" else 0, 4),
        6: (-bias if role == "c" else low, 5),
        7: (-bias if role != "b" else 0, 2),
        8: (bias - 1 if role == "c" else high - 1, 2),
        9: (0, bias),
        10: (-bias if role == "c" else low - 4, 2),
    }.get(style, (0, 2))
    exponent = np.clip(bias + centre - spread + dice % (2 * spread + 1), 0, 2 * bias).astype(np.uint64)
    values = noise & np.uint64(sign + (1 << point) - 1) | exponent << np.uint64(point)
    chance, edges = dice >> 12 & 63, np.array(kind.edges, np.uint64)
    match style:
        case 0:
            return values >> np.uint64(point - 1) << np.uint64(point - 1)
        case 2:
            return values & np.uint64(sign - 1)
        case 11:
            return np.where(chance < 2, edges[dice % 12], values)
        case 12:
            return np.where(chance < 8, edges[dice % len(edges)], values)
        case 13:
            return np.where(chance < 52, values & np.uint64(sign), values)
        case 14:
            return np.full_like(values, 0 if role == "a" else sign)
        case 15 if role == "c":
            return np.zeros_like(values)
    return values


def _sides(name):
    """The rows and columns of A, B and C."""
    m, n, k = map(int, re.search(r"m(\d+)n(\d+)k(\d+)", name).groups())
    return {"a": (m, k), "b": (k, n), "c": (m, n), "d": (m, n)}


def _registers(name, role, type):
    rows, columns = _sides(name)[role]
    if type == "f16" and role in "ab" and name.startswith("wmma"):
        return 8
    products = 4 if "m8n8k4" in name and "f16" in name else 1
    return products * rows * columns * min(BITS[type], 32) // 1024


def _multiplication(name):
    types = [part for part in name.split(".") if part in BITS]
    d, a, b, c = types if len(types) == 4 else (types[0], "f16", "f16", types[1])
    factors, first = [], 0
    for role, type in zip("abc", (a, b, c), strict=True):
        factors.append(Fragment(type, _registers(name, role, type), first))
        first += factors[-1].count
    result = Fragment(d, _registers(name, "d", d), first)
    code = "".join(each.loaded() for each in factors) + f"{name} {result}, {', '.join(map(str, factors))};"
    return Probe(name, code + result.stored(), 32 * first * result.width, 32 * result.count * result.width, (*factors,))


def _multiplications():
    for pattern in (
        f"wmma.mma.sync.aligned.{_LAYOUTS}.{_WIDE_SHAPES}.$(f16|f32).$(f16|f32)",
        f"wmma.mma.sync.aligned.{_LAYOUTS}.{_WIDE_SHAPES}.s32.$(s8.s8|u8.u8).s32$(|.satfinite)",
        f"wmma.mma.sync.aligned.{_LAYOUTS}.{_WIDE_SHAPES}.f32.bf16.bf16.f32",
        f"wmma.mma.sync.aligned.{_LAYOUTS}.m16n16k8.f32.tf32.tf32.f32",
        f"wmma.mma.sync.aligned.{_LAYOUTS}.m8n8k4.f64.f64.f64.f64",
        "wmma.mma.sync.aligned.row.col.m8n8k4.$(rn|rz|rm|rp).f64.f64.f64.f64",
        "wmma.mma.sync.aligned.row.col.m8n8k32.s32.$(s4.s4|u4.u4).s32$(|.satfinite)",
        "wmma.mma.$(xor|and).popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32",
        f"mma.sync.aligned.m8n8k4.{_LAYOUTS}.$(f16.f16.f16.f16|f32.f16.f16.f16|f32.f16.f16.f32)",
        "mma.sync.aligned.$(m16n8k8|m16n8k16).row.col.$(f16.f16.f16.f16|f32.f16.f16.f32|f32.bf16.bf16.f32)",
        "mma.sync.aligned.$(m16n8k4|m16n8k8).row.col.f32.tf32.tf32.f32",
        "mma.sync.aligned.m8n8k4.row.col$(|.rn|.rz|.rm|.rp).f64.f64.f64.f64",
        "mma.sync.aligned.$(m8n8k16|m16n8k16|m16n8k32).row.col$(|.satfinite).s32.$(s8|u8).$(s8|u8).s32",
        "mma.sync.aligned.$(m8n8k32|m16n8k32|m16n8k64).row.col$(|.satfinite).s32.$(s4|u4).$(s4|u4).s32",
        "mma.sync.aligned.$(m8n8k128|m16n8k128|m16n8k256).row.col.s32.b1.b1.s32.$(xor|and).popc",
    ):
        yield from map(_multiplication, spellings(pattern))


def _tiles():
    for pattern in (
        f"$(a|b).sync.aligned.$(row|col).{_WIDE_SHAPES}.global.$(f16|bf16|s8|u8)",
        "$(a|b).sync.aligned.$(row|col).$(m16n16k8.global.tf32|m8n8k4.global.f64)",
        "$(a.sync.aligned.row|b.sync.aligned.col).$(m8n8k32.global.s4|m8n8k32.global.u4|m8n8k128.global.b1)",
        f"$(c|d).sync.aligned.$(row|col).{_WIDE_SHAPES}.global.$(f16|f32|s32)",
        "$(c|d).sync.aligned.$(row|col).$(m16n16k8.global.f32|m8n8k4.global.f64)",
        "$(c|d).sync.aligned.$(row|col).$(m8n8k32|m8n8k128).global.s32",
    ):
        for rest, is_padded in product(spellings(pattern), (False, True)):
            role, type = rest[0], rest.rpartition(".")[2]
            name = f"wmma.{'store' if role == 'd' else 'load'}.{rest}"
            fragment = Fragment(type, _registers(name, role, type))
            line, step = _sides(name)[role][".row." in name], 128 // BITS[type]
            stride = f", {(line // step + 1) * step}" * is_padded
            size = 32 * fragment.count * fragment.width
            if role == "d":
                yield Probe(name + stride, f"{fragment.loaded()} {name} [out], {fragment}{stride};", size, TILE_BYTES)
            else:
                yield Probe(name + stride, f"{name} {fragment}, [in]{stride}; {fragment.stored()}", TILE_BYTES, size)


def _matrices():
    share = (
        ".shared .align 16 .b8 tile[512]; mov.u32 t, tile; mad.lo.u32 u, lane, 16, t;"
        " ld.global.v4.b32 {r0, r1, r2, r3}, [my_in]; st.shared.v4.b32 [u], {r0, r1, r2, r3}; bar.warp.sync -1;"
        " mad.lo.u32 u, lane, 13, 5; and.b32 u, u, 31; mad.lo.u32 u, u, 16, t;"
    )
    for count, transposed in product((1, 2, 4), ("", ".trans")):
        name, fragment = f"ldmatrix.sync.aligned.m8n8.x{count}{transposed}.shared.b16", Fragment("f16", count)
        yield Probe(name, f"{share} {name} {fragment}, [u]; {fragment.stored()}", 512, 128 * count)
    name, fragment = "movmatrix.sync.aligned.m8n8.trans.b16", Fragment("f16", 1)
    yield Probe(name, f"{fragment.loaded()} {name} r0, r0; {fragment.stored()}", 128, 128)


def _feeding():
    """What tensor-core kernels bring their operands with."""
    values = Fragment("f32", 8)
    for name in ("cvt.rna.tf32.f32", "cvt.rna.satfinite.tf32.f32"):
        code = "".join(f"{name} {each}, {each};" for each in values.names)
        yield Probe(name, values.loaded() + code + values.stored(), 1024, 1024, (values,))
    fragment = Fragment("f32", 4)
    for size in ("u", "p"):
        code = (
            ".shared .align 16 .b8 tile[512]; .reg .pred p; rem.u32 u, lane, 17; setp.lt.u32 p, u, 5; mov.u32 t, tile;"
            f" mad.lo.u32 t, lane, 16, t; cp.async.cg.shared.global.L2::128B [t], [my_in], 16, {size};"
            f" cp.async.wait_all; ld.shared.v4.b32 {fragment}, [t];"
        )
        yield Probe(f"cp.async, with its size in {size}", code + fragment.stored(), 512, 512)


PROBES = [*_multiplications(), *_tiles(), *_matrices(), *_feeding()]
