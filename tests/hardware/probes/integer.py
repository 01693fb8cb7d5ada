"""Integer arithmetic, bit operations, integer comparisons and moves."""

from tests.hardware.probe import Suite, ptx, spellings

WIDTHS = (16, 32, 64)


def _arithmetic():
    for n in WIDTHS:
        one, two, three = (f"b{n} =" + f" b{n}" * count for count in (1, 2, 3))
        yield from ptx(f"$(add|sub|mul.lo|mul.hi|div|rem|min|max).$(s|u){n}", two)
        yield from ptx(f"$(mad.lo|mad.hi|sad).$(s|u){n}", three)
        yield from ptx(f"$(abs|neg).s{n}", one)
        yield from ptx(f"$(div|rem).$(s|u){n} d, a, $(1|7|16|-1|-3)", one)
    for n in (16, 32):
        yield from ptx(f"mul.wide.$(s|u){n}", f"b{2 * n} = b{n} b{n}")
        yield from ptx(f"mad.wide.$(s|u){n}", f"b{2 * n} = b{n} b{n} b{2 * n}")
    yield from ptx("$(add|sub).sat.s32", "b32 = b32 b32")
    yield from ptx("mul24.$(lo|hi).$(s|u)32", "b32 = b32 b32")
    yield from ptx("mad24.$(lo|hi).$(s|u)32", "b32 = b32 b32 b32")
    yield from ptx("$(mad|mad24).hi.sat.s32", "b32 = b32 b32 b32")
    yield from ptx("$(dp4a|dp2a.lo|dp2a.hi).$(s|u)32.$(s|u)32", "b32 = b32 b32 b32")
    yield from ptx("vabsdiff$(2|4).$(u32.u32.u32|s32.s32.s32|u32.s32.u32)$(|.sat|.add)", "b32 = b32 b32 b32")


def _carries():
    for t in spellings("$(s|u)$(32|64)"):
        signature = f"{t} {t} {t} = {t} {t} {t}"
        for name in ("add", "sub"):
            yield from ptx(f"{name}.cc.{t} d, a, b; {name}c.cc.{t} e, b, c; {name}c.{t} f, 0, 0", signature)
        for first, second in (("add", "sub"), ("sub", "add")):
            yield from ptx(f"{first}.cc.{t} d, a, b; {second}c.cc.{t} e, b, c; {first}c.{t} f, 0, 0", signature)
        yield from ptx(
            f"mad.$(lo|hi).cc.{t} d, a, b, c; madc.$(lo|hi).cc.{t} e, a, c, b; madc.hi.{t} f, a, 0, 0", signature
        )


def _bits():
    for n in WIDTHS:
        yield from ptx(f"$(and|or|xor).b{n}", f"b{n} = b{n} b{n}")
        yield from ptx(f"$(not|cnot).b{n}", f"b{n} = b{n}")
        yield from ptx(f"$(shl.b|shr.b|shr.u|shr.s){n}", f"b{n} = b{n} count")
    for n in (32, 64):
        yield from ptx(f"$(popc.b|clz.b|bfind.u|bfind.s|bfind.shiftamt.u|bfind.shiftamt.s){n}", f"b32 = b{n}")
        yield from ptx(f"brev.b{n}", f"b{n} = b{n}")
        yield from ptx(f"bfe.$(s|u){n}", f"b{n} = b{n} count count")
        yield from ptx(f"bfi.b{n}", f"b{n} = b{n} b{n} count count")
    yield from ptx("$(and|or|xor).pred", "pred = pred pred")
    yield from ptx("$(not|mov).pred", "pred = pred")
    yield from ptx("shf.$(l|r).$(clamp|wrap).b32", "b32 = b32 b32 count")
    yield from ptx("lop3.b32 d, a, b, c, $(0|0x1A|0x80|0x96|0xCA|0xE8|0xFF)", "b32 = b32 b32 b32")
    yield from ptx("prmt.b32$(|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16)", "b32 = b32 b32 b32")
    yield from ptx("bmsk.$(clamp|wrap).b32", "b32 = count count")
    yield from ptx("szext.$(clamp|wrap).$(s|u)32", "b32 = b32 count")
    # A base above 31 is undefined.
    yield from ptx("and.b32 t, b, 31; fns.b32 d, a, t, $(0|1|2|9|-1|-2|-9)", "b32 = b32 count")


def _comparisons():
    for n in WIDTHS:
        signature = f"pred = b{n} b{n}"
        yield from ptx(f"setp.$(eq|ne).b{n}", signature)
        yield from ptx(f"setp.$(eq|ne|lt|le|gt|ge).$(s|u){n}", signature)
        yield from ptx(f"setp.$(lo|ls|hi|hs).u{n}", signature)
        yield from ptx(f"set.lt.$(u32|s32|f32).$(s|u){n}", f"b32 = b{n} b{n}")
        yield from ptx(f"slct.b{n}.s32", f"b{n} = b{n} b{n} s32")
        yield from ptx(f"slct$(|.ftz).b{n}.f32", f"b{n} = b{n} b{n} f32")
    yield from ptx("setp.lt.s32 d|e, a, b", "pred pred = b32 b32")
    yield from ptx("setp.lt.$(and|or|xor).s32 d|e, a, b, $(|!)c", "pred pred = b32 b32 pred")
    yield from ptx("set.ge.$(and|or|xor).u32.u32 d, a, b, $(|!)c", "b32 = b32 b32 pred")
    yield from ptx("set.lt.f16.s32", "f16 = b32 b32")


def _moves():
    for t in spellings("$(b16|s16|b32|s32|f32|b64|s64|f64)"):
        yield from ptx(f"mov.{t}", f"{t} = {t}")
        yield from ptx(f"selp.{t}", f"{t} = {t} {t} pred")
    for n in WIDTHS:
        yield from ptx(f"mov.b{n} d, {{a, b}}", f"b{n} = b{n // 2} b{n // 2}")
        yield from ptx(f"mov.b{n} {{d, e}}, a", f"b{n // 2} b{n // 2} = b{n}")
        yield from ptx(f"selp.s{n} d, -1, $(0x7F|017|0b101|3U), a", f"b{n} = pred")
    for n in (32, 64):
        part = f"b{n // 4} " * 4
        yield from ptx(f"mov.b{n} d, {{a, b, c, z}}", f"b{n} = {part}")
        yield from ptx(f"mov.b{n} {{d, e, f, g}}, a", f"{part} = b{n}")
        yield from ptx(f"mov.b{n} $({{d, _}}|{{_, d}}), a", f"b{n // 2} = b{n}")
        yield from ptx(f"selp.f{n} d, $(0.1|-1.5e3|0d3FB999999999999A), a, b", f"f{n} = f{n} pred")
    yield from ptx("mov.b32 d, 5; @$(|!)b add.u32 d, a, 1", "b32 = b32 pred")


SUITES = [
    Suite("integer", [*_arithmetic(), *_carries()]),
    Suite("bits", [*_bits(), *_comparisons(), *_moves()]),
]
