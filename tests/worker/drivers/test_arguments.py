"""Whatever a signature names reaches the student's function whole, and its value comes back."""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import grading
from tests.support.exercises import errors, exercise, graded
from worker.compile.host import PROGRAM
from worker.cudart.launcher import LocalLauncher
from worker.model.errors import WarpgradeError

pytestmark = pytest.mark.slow

TYPES = """
typedef float real;
enum Mode { COPY, NEGATE = -1, TWICE = 2 };
enum class Small : unsigned char { A, B };
typedef struct { int rows, columns; float *cells; } Matrix;
struct Mixed { double scale; int count; };
struct Backwards { short tag; double scale; };
struct Large { char tag; double weights[3]; Mixed inner; };
struct Owner { int value; ~Owner() {} };
struct Particle { float x; char kind; double mass; };
"""
FILES = {"provided/types.h": TYPES}
HOST = """
#include <cstdio>
#include <cstring>
#include "types.h"
extern "C" double nothing() { return 2.5; }
float by_reference(float &low, const Mixed &mixed, const int &n) { low -= n; return mixed.scale * mixed.count; }
Mode enums(Mode mode, Small small) { return small == Small::B ? mode : COPY; }
Mixed pair(Backwards b, float4 v, real r) { return {b.scale + v.x + 10 * v.w + r, b.tag}; }
Backwards other_pair(uchar4 c, float2 f) { return {short(c.x - c.w), f.y}; }
float3 floats(float3 f) { return {f.z, f.y, f.x}; }
Large large(int before, Large l, Owner o, int after) { l.inner.count += before + 10 * o.value + 100 * after; return l; }
double spilled(long a, long b, long c, long d, long e, Matrix m, long f, long g, int4 v, double x0, double x1,
               double x2, double x3, double x4, double x5, double x6, double x7, float x8)
{
    return m.cells[m.rows * m.columns - 1] + 10 * f + 100 * g + 1000 * v.w + 10000 * x7 + 100000 * x8;
}
size_t text(const char *name, float *absent, cudaStream_t stream) { return strlen(name) + !absent + !stream; }
cudaError_t status(const unsigned char *bytes) { return cudaError_t(bytes[-1] + bytes[0]); }
void *kept[] = {(void *)nothing, (void *)by_reference, (void *)enums, (void *)pair, (void *)other_pair, (void *)floats,
               (void *)large, (void *)spilled, (void *)text, (void *)status};
void *keep() { return kept; }
"""


@pytest.fixture(scope="module")
def call():
    """One build, against any signature. The harness's own assertion would come out as an error."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        builds = grading.built(HOST, exercise("", FILES, signature="void keep()"), root)
        with closing(LocalLauncher(root / PROGRAM, root / "host", sandboxed=True)) as launcher:
            yield lambda signature, harness: grading.judged(
                exercise(f"{harness}\ntrial.expect_value('nothing', 0, 0)", FILES, signature=signature),
                builds,
                launcher=launcher,
            )


@pytest.mark.parametrize(
    ("signature", "arguments", "returned"),
    [
        ('extern "C" double nothing(void);', "", 2.5),
        ("Mode enums(enum Mode mode, Small)", "-1, 1", -1),
        ("Mixed pair(Backwards b, float4 v, real r)", "(-7, 0.5), [1, 2, 3, 4], 100", {"scale": 141.5, "count": -7}),
        (
            "Backwards other_pair(uchar4 c, float2 f)",
            "bytes([1, 0, 0, 3]), dict(y=2.5, x=0)",
            {"tag": -2, "scale": 2.5},
        ),
        ("float3 floats(float3 f)", "np.array((1, 2, 3), 'f4,f4,f4')", {"x": 3, "y": 2, "z": 1}),
        (
            "Large large(int before, Large l, Owner o, int after)",
            "1, (5, [1, 2, 3], dict(scale=0.5, count=4000)), [2], 3",
            {"tag": 5, "weights": [1, 2, 3], "inner": {"scale": 0.5, "count": 4321}},
        ),
        (
            f"double spilled({'long, ' * 5}Matrix m, long, long, int4, {'double, ' * 8}float)",
            "*[0] * 5, (2, 3, trial.input('m', np.float32([0, 0, 0, 0, 0, 1]), host=True)), "
            "2, 3, (0, 0, 0, 4), *[0] * 7, 5, 6",
            654321,
        ),
        ("size_t text(const char *name, float *absent, cudaStream_t stream)", "'four', None, 0", 6),
        (
            "cudaError_t status(const unsigned char *)",
            "trial.input('b', np.uint8([[9, 9], [1, 2]]), host=True).at((1, 1))",
            3,
        ),
    ],
    ids=["none", "enums", "pair", "other-pair", "floats", "large", "spilled", "text", "at"],
)
def test_a_host_function_gets_its_arguments_and_gives_its_value(call, signature, arguments, returned):
    report = call(signature, f"got = trial.call({arguments})\nassert got == {returned!r}, got")
    assert report.cases[0].status == "right"


REFERENCES = "float by_reference(float &low, const Mixed &mixed, const int &n)"


def test_a_reference_takes_a_host_buffer_or_a_plain_value(call):
    harness = "low = trial.inout('low', np.float32(10), host=True)\n"
    harness += "assert trial.call(low, (1.5, 4), 3) == 6\ntrial.expect(low, 7)"
    assert call(REFERENCES, harness).cases[0].status == "right"


@pytest.mark.parametrize(
    ("signature", "arguments", "words"),
    [
        (REFERENCES, "trial.inout('low', [1.0]), (1, 1), 1", "host=True for the reference `low`"),
        ("float3 floats(float3 f)", "1", "a tuple or a dict of its members for `float3 f`"),
        ("float3 floats(float3 f)", "(1, 2, 'z')", "a number for `float f.z`"),
        ("cudaError_t status(const unsigned char *b)", "trial.input('b', [1]).at(2)", r"at\(2\) is not within b"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_the_harnesss_fault(call, signature, arguments, words):
    with pytest.raises(WarpgradeError, match=words):
        call(signature, f"trial.call({arguments})")


@pytest.mark.parametrize(
    ("signature", "arguments", "words"),
    [
        ("float nothing()", "", "It returns `double`, but the exercise takes `float`"),
        ("float3 floats(float4 f)", "(1, 2, 3, 4)", "`f` is `float3`, but the exercise passes `float4`"),
        ("float3 floats(float3 f)", "dict(x=1, y=2)", "passes `x`, `y` for `f`"),
        ("float by_reference(float *low, const Mixed &, const int &)", "0, 0, 0", "`low` is `float &`"),
    ],
)
def test_a_function_of_other_types_is_told_which(call, signature, arguments, words):
    (finding,) = call(signature, f"trial.call({arguments})").findings
    assert finding.code == "wrong-signature"
    assert words in finding.message


KERNEL = exercise(
    """
    cells = trial.rng.uniform(1, 2, (4, 6)).astype(np.float32)
    given = np.zeros(24, np.dtype([("x", "f4"), ("kind", "i1"), ("mass", "f8")], align=True))
    given["x"], given["kind"], given["mass"] = cells.ravel(), 3, 0.5
    out, moved = trial.output("out", np.float32, 28), trial.output("moved", given.dtype, 24)
    matrix = dict(rows=4, columns=6, cells=trial.input("cells", cells))
    trial.launch(1, matrix, 2, (0, 0, 0, 5), out.at(2), trial.input("given", given), moved, grid=1, block=32)
    inner = (np.arange(28) >= 2) & (np.arange(28) < 26)
    trial.expect(out, np.pad(2 * cells.ravel() + 5, 2), where=inner)
    given["mass"] *= 2
    trial.expect(moved, given)
    """,
    FILES,
    signature="__global__ void step(char tag, Matrix m, Mode mode, float4 v, real out[], const Particle *, Particle *)",
)
STEP = """#include "types.h"
__global__ void step(char tag, Matrix m, Mode mode, float4 v, float *out, const Particle *in, Particle *moved)
{
    int i = threadIdx.x;
    __shared__ float unset[32];
    if (i == 24) out[i] = unset[0];
    if (i >= m.rows * m.columns) return;
    out[i] = m.cells[i] * mode + v.w * tag;
    Particle p;
    p.x = in[i].x, p.kind = in[i].kind, p.mass = 2 * in[i].mass;
    moved[i] = p;
}
"""


def test_a_kernel_takes_structs_and_what_is_not_judged_may_hold_anything():
    report = graded(KERNEL, STEP)
    assert (report.verdict, errors(report)) == ("passed", [])


@pytest.mark.gpu
def test_it_takes_them_on_a_card_too(environment):
    report = graded(KERNEL, STEP, environment)
    assert (report.verdict, report.engines) == ("passed", ("sim", "gpu"))


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("    out[i] = m", "    if (i) out[i] = m", "output-not-written", "`out[2]`"),
        (
            "i == 24) out[i] = unset[0];\n    if (i >=",
            "i == 23) out[i] = unset[0];\n    if (i == 23 || i >=",
            "uninitialized-read",
            "unset",
        ),
        ("2 * in[i].mass", "in[i].mass", "wrong-output", "`moved.mass[0]` should be 1.0 but is 0.5"),
    ],
)
def test_what_is_judged_must_be_right(old, new, code, words):
    first = graded(KERNEL, STEP.replace(old, new)).findings[0]
    assert first.code == code
    assert words in first.message
