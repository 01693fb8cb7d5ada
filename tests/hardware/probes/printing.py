"""printf's formats. One thread prints, since a card orders lines as it likes; the result is what printf returns."""

from tests.hardware.probe import Suite, cuda

INTS = "0, 42, -42, 2147483647, -2147483647 - 1"
REALS = '0.0, -0.0, 1.0, 0.5, 2.5, -1234.56789, 1e-5, 1e20, 5e-324, 999999.5, 1 / 0.0, -1 / 0.0, nan(""), -nan("")'


def _each(c_type, values, formats):
    line = " ".join(f"[%{one}]" for one in formats.split())
    loop = f'for ({c_type} x : xs) d = printf("{line}\\n"{", x" * len(formats.split())});'
    return cuda(f"d = 0; {c_type} xs[] = {{{values}}}; if (i == 0) {{ {loop} }}", "s32 = pred")


def _once(arguments):
    return cuda(f"i == 0 ? printf({arguments}) : 0", "s32 = pred")


def _formats():
    yield from _each("int", INTS, "d i u x X o 6d -6d 06d +d .4d 8.4d 08.4d .0d -06d")
    yield from _each("int", INTS, "#x #X #o #08x #.0o +u +x hd hu hx")
    yield from _each("long long", "0, -1, 1LL << 40", "lld llu llx ld lu lx 20lld")
    yield from _each("size_t", "0, 1ULL << 40", "zu")
    yield from _each("double", REALS, "f F e E g G lf .0f .2f 10.3f -10.1f 010.2f +.1e #.0f #g .10g .0e .0g")
    yield from _each("double", REALS, "a A .2a .0a 14a #a +a 016a")
    yield from _each("float", "0.1f, 16777216.0f", "f .10f g")
    yield from _each("char", "'a', ' '", "c 3c -3c d")
    yield from _each("const char*", '"", "warp", nullptr', "s 8s -8s .2s 08s")
    yield from _each("void*", "nullptr, (void*)0x1234", "p 12p -12p")
    yield from _once('"no arguments, 100%%\\n"')
    yield from _once('"[% d] [% f]\\n", 5, 2.5')
    yield from _once('"%d %f %c %lld %s %d\\n", 1, 2.0f, 51, 4LL, "five", 6')
    yield from _once('"[%*d] [%*d]\\n", 5, 1, -5, 2')
    yield from _once('"[%.*f] [%.*f]\\n", 2, 3.14159, -1, 3.14159')
    yield from _once('"[%d]\\n", 1, 2')
    yield from _once('"[%y] [%d]\\n", 1')


SUITES = [Suite("printf", [*_formats()], "#include <cstdio>\n", is_ptx=False)]
