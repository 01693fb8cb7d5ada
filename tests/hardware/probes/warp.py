"""Shuffles, votes, matches, reductions, barriers and special registers."""

from tests.hardware.probe import Suite, ptx

LANE = ".reg .b32 mask, lane; mov.u32 lane, %laneid;"
# Each sets `mask`. In the second and third, two teams share the warp; then some lanes skip it, or have exited.
TEAMS = (
    f"{LANE} mov.b32 mask, -1;",
    f"{LANE} setp.lt.u32 p, lane, 16; selp.b32 mask, 0xFFFF, 0xFFFF0000, p;",
    f"{LANE} shr.u32 t, 0x9D2C5680, lane; and.b32 t, t, 1; setp.eq.u32 p, t, 1;"
    " selp.b32 mask, 0x9D2C5680, 0x62D3A97F, p;",
    f"{LANE} mov.b32 mask, 0x7FE; sub.u32 t, lane, 1; setp.ge.u32 p, t, 10; @p ret;",
    f"{LANE} mov.b32 mask, -1; setp.ge.u32 p, lane, 21; @p exit;",
)
SHAPES = (((3, 2, 1), (5, 7, 1)), ((2, 2, 3), (3, 5, 4)), ((1, 1, 2), (40, 1, 2)))


def _shuffles():
    whole, halves, *_ = TEAMS
    yield from ptx(f"{whole} shfl.sync.$(up|down|bfly|idx).b32 d|e, i, a, b, mask", "b32 pred = count b32")
    for width in (1, 2, 8, 16, 32):
        for mode in ("up", "down", "bfly", "idx"):
            packed = (32 - width) << 8 | (0 if mode == "up" else 31)
            yield from ptx(f"{whole} shfl.sync.{mode}.b32 d|e, i, $(a|1|5|17), {packed}, mask", "b32 pred = count")
            if width <= 16:
                yield from ptx(f"{halves} shfl.sync.{mode}.b32 d, a, $(1|7), {packed}, mask", "b32 = b32")
    for team in TEAMS[:4]:
        yield from ptx(f"{team} bfind.u32 t, mask; shfl.sync.idx.b32 d, a, t, 31, mask", "b32 = b32")


def _collectives():
    for team in TEAMS:
        for vote in ("mov.pred q, a", "setp.lt.u32 q, thread, 48"):
            yield from ptx(f"{team} {vote}; vote.sync.$(all|any|uni).pred d, $(|!)q, mask", "pred = pred")
            yield from ptx(f"{team} {vote}; vote.sync.ballot.b32 d, $(|!)q, mask", "b32 = pred")
        for bits in (32, 64):
            for keep in (
                f"and.b{bits} a, a, {2 ** (bits - 1) + 1}",
                f"cvt.u{bits}.u32 a, thread; div.u{bits} a, a, 48",
            ):
                yield from ptx(f"{team} {keep}; match.any.sync.b{bits} d, a, mask", f"b32 = b{bits}")
                yield from ptx(f"{team} {keep}; match.all.sync.b{bits} d|e, a, mask", f"b32 pred = b{bits}")
        yield from ptx(f"{team} redux.sync.$(add|min|max).$(u|s)32 d, a, mask", "b32 = b32")
        yield from ptx(f"{team} redux.sync.$(and|or|xor).b32 d, a, mask", "b32 = b32")
    for team in (TEAMS[0], *TEAMS[3:]):
        yield from ptx(f"{team} bar.warp.sync mask; activemask.b32 d", "b32 = pred")


def _barriers():
    for shape in (None, *SHAPES):
        for vote in ("mov.pred q, a", "setp.lt.u32 q, i, 90"):
            yield from ptx(f"{vote}; $(bar|barrier).red.popc.u32 d, 0, $(|!)q", "b32 = pred", shape=shape)
            yield from ptx(f"{vote}; bar.red.$(and|or).pred d, 0, $(|!)q", "pred = pred", shape=shape)


def _special_registers():
    for shape in SHAPES:
        yield from ptx("mov.u32 d, %$(tid|ntid|ctaid|nctaid).$(x|y|z)", "b32 = pred", shape=shape)
        yield from ptx("mov.u16 d, %$(tid|ntid).y", "b16 = pred", shape=shape)
        yield from ptx("mov.u32 d, %lanemask_$(eq|lt|le|gt|ge)", "b32 = pred", shape=shape)
        yield from ptx("mov.u32 d, $(%laneid|WARP_SZ|%dynamic_smem_size)", "b32 = pred", shape=shape)
        yield from ptx("vote.sync.ballot.b32 d, a, -1", "b32 = pred", shape=shape)


SUITES = [Suite("warp", [*_shuffles(), *_collectives(), *_barriers(), *_special_registers()])]
