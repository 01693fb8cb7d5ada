"""Loads, stores, atomics and fences. Every result is the same in any order of threads."""

from tests.hardware.agreement import ANY_NAN
from tests.hardware.probe import Suite, ptx, spellings
from tests.hardware.values import BLOCK, KINDS

PREAMBLE = f"""
.shared .align 16 .b8 in_shared[{32 * BLOCK}];
.global .align 16 .b8 in_global[{32 * BLOCK * 64}];
.const .align 16 .b16 in_const[8] = {{0x80FF, 0x7F01, 0xFFFE, 0x8000, 1, 2, 0xABCD, 4}};
"""
# Each leaves in w the address of 32 bytes that are the thread's own.
OWN = {
    "shared": "mov.u64 w, in_shared; mad.wide.u32 w, thread, 32, w;",
    "global": "mov.u64 w, in_global; mad.wide.u32 w, i, 32, w;",
    "local": ".local .align 16 .b8 in_local[32]; mov.u64 w, in_local;",
}
COMMUTING = (
    spellings("$(add|min|max).$(u32|s32|u64)") + spellings("$(min|max).s64") + spellings("$(and|or|xor).b$(32|64)")
)
ORDERED = spellings("$(inc|dec).u32") + spellings("add.$(f32|f64|noftz.f16|noftz.f16x2)")


def _places(*spaces):
    """The code that finds the place, and the instruction's space: named, or left to a generic address."""
    for space in spaces:
        yield OWN[space], f".{space}"
        yield f"{OWN[space]} cvta.{space}.u64 w, w;", ""


def _loads_and_stores():
    for find, space in _places(*OWN):
        fill = f"{find} st{space}.v2.b64 [w], {{a, a}};"
        yield from ptx(f"{fill} ld{space}.$(u|s|b)$(8|16|32) d, [w+4]", "b64 = b64")
        yield from ptx(f"{fill} st{space}.$(u8|s16|b32) [w+4], a; ld{space}.b64 d, [w]", "b64 = b64")
        yield from ptx(f"{fill} ld{space}.v4.$(s8|u8|s16|f32) {{d, e, f, g}}, [w]", "b32 b32 b32 b32 = b64")
        yield from ptx(f"{fill} ld{space}.v2.$(s8|u16|s32|f64) {{d, e}}, [w]", "b64 b64 = b64")
        for store in spellings("$(v4.u8|v4.b16|v4.f32) [w], {t, u, u, t}") + spellings("v2.$(u8|u16|b32) [w], {u, t}"):
            code = f"{fill} mov.b64 {{t, u}}, a; st{space}.{store}; ld{space}.v2.b64 {{d, e}}, [w]"
            yield from ptx(code, "b64 b64 = b64")
    yield from ptx("ld.const.$(u|s)$(8|16|32) d, [in_const+4]", "b64 = pred")
    yield from ptx("mov.u64 w, in_const; cvta.const.u64 w, w; ld.v2.s16 {d, e}, [w+12]", "b32 b32 = pred")
    yield from ptx("$(ldu.global|ld.global.nc|ld.global.nc.L1::no_allocate.L2::128B).s16 d, [in+2]", "b32 = b32")
    yield from ptx(
        "ld$(.global.ca|.global.cg|.global.cs|.global.lu|.global.cv|.volatile.global).b32 d, [in]", "b32 = b32"
    )
    yield from ptx(f"{OWN['global']} st.global.$(wb|cg|cs|wt).b32 [w], a; ld.global.b32 d, [w]", "b32 = b32")
    for scope in ("cta", "gpu", "sys"):
        code = f"st.$(relaxed|release).{scope}.b32 [w], a; ld.$(relaxed|acquire).{scope}.b32 d, [w]"
        yield from ptx(f"{OWN['global']} cvta.global.u64 w, w; {code}", "b32 = b32")
    for space, find in OWN.items():
        generic = f"{find} cvta.{space}.u64 w, w;"
        tests = "isspacep.shared d, w; isspacep.global e, w; isspacep.local f, w; isspacep.const g, w"
        yield from ptx(f"{generic} {tests}", "pred pred pred pred = pred")
        yield from ptx(f"{generic} st.b32 [w+8], a; cvta.to.{space}.u64 w, w; ld.{space}.b32 d, [w+8]", "b32 = b32")
    for between in spellings("$(membar.cta|membar.gl|membar.sys|nanosleep.u32 20|prefetch.global.L2 [w])") + spellings(
        "fence$(|.sc|.acq_rel).$(cta|gpu|sys)"
    ):
        yield from ptx(f"{OWN['global']} st.global.b32 [w], a; {between}; ld.global.b32 d, [w]", "b32 = b32")


def _named_barriers():
    """The first warp hands its values to the second."""
    store = f"{OWN['shared']} st.shared.b32 [w], a; mov.b32 d, 0; setp.lt.u32 p, thread, 32;"
    for meet in ("bar.sync 1, 64", "barrier.sync 15", "@p bar.arrive 2, 64; @!p bar.sync 2, 64"):
        yield from ptx(f"{store} {meet}; @!p ld.shared.b32 d, [w+-1024]", "b32 = b32")


def _atomics():
    for find, space in _places("global", "shared"):
        for name in (*COMMUTING, *ORDERED, *spellings("exch.b$(32|64)"), *spellings("cas.b$(16|32|64)")):
            t = name.rpartition(".")[2]
            bits, more = f"b{KINDS[t].bits}", ("cas" in name)
            start, end = f"{find} st{space}.{bits} [w], a;", f"ld{space}.{bits} d, [w]"
            # Global memory has an adder of its own, which passes a double's NaN on without making it quiet.
            nans = [ANY_NAN] if t == "f64" else []
            atom = f"atom{space}.{name} e, [w], b{', c' * more}"
            yield from ptx(f"{start} {atom}; {end}", f"{t} {t} =" + f" {t}" * (2 + more), *nans)
            if space and name in (*COMMUTING, *ORDERED):
                yield from ptx(f"{start} red{space}.{name} [w], b; {end}", f"{t} = {t} {t}", *nans)
    for order in spellings("$(relaxed|acquire|release|acq_rel).$(cta|gpu|sys)"):
        code = f"st.global.b32 [w], a; atom.{order}.global.add.u32 e, [w], 7; ld.global.b32 d, [w]"
        yield from ptx(f"{OWN['global']} {code}", "b32 b32 = b32")


def _contended():
    """The threads of a block share 1, 4 or 32 places."""
    for space in ("global", "shared"):
        for places in (1, 4, 32):
            find = f"{OWN[space]} and.b32 t, thread, {-places}; mad.wide.s32 w, t, -32, w; setp.eq.u32 p, t, 0;"

            def turn(t, first, update, find=find, space=space):
                bits = f"{space}.b{KINDS[t].bits}"
                return ptx(
                    f"{find} @p st.{bits} [w], {first}; bar.sync 0; {update}; bar.sync 0; ld.{bits} d, [w]",
                    f"{t} = {t}",
                )

            for name in COMMUTING:
                yield from turn(name[-3:], "a", f"atom.{space}.{name} d, [w], a")
            yield from turn("u32", "3", f"atom.{space}.$(inc|dec).u32 d, [w], 10")
            yield from turn("u32", "0", f"add.u32 t, thread, 1; atom.{space}.cas.b32 d, [w], 9999, t")
            # Small whole numbers add exactly, so their order does not show.
            for t, add in (("f32", "add"), ("f64", "add"), ("f16", "add.noftz")):
                yield from turn(t, "0", f"and.b32 t, i, 15; cvt.rn.{t}.u32 d, t; red.{space}.{add}.{t} [w], d")
            # Whoever gets which, the tickets are 0 to n - 1.
            tickets = f"atom.{space}.add.u32 t, [w], 1; bar.sync 0; mul.lo.u32 t, t, t; red.{space}.add.u32 [w], t"
            yield from turn("u32", "0", tickets)


SUITES = [
    Suite("memory", [*_loads_and_stores(), *_named_barriers()], PREAMBLE),
    Suite("atomic", [*_atomics(), *_contended()], PREAMBLE),
]
