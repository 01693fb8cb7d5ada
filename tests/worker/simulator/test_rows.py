"""An index that leaves its row is a warning, though it stays inside the array."""

import pytest

from tests.support.grading import compiled, simulators_here
from worker.engine import Ending, Launch
from worker.judge.wording import worded
from worker.simulator.options import Options

pytestmark = pytest.mark.slow

OVERRUNS = {
    "sum = tile[y][x + 1];": "Thread (7, 0) of block 0 uses the index 8 in a row of 8, and so reads `tile[1][0]`",
    "sum = tile[y + 1][x - 1];": "the index -1 in a row of 8, and so reads `tile[0][7]`",
    "if (x == 7) own[y % 2][x / 2] = 1;": "writes `own[1][0]`",
    "sum = mask[y % 2][x];": "the index 5 in a row of 5",
    "sum = cube[y % 2][x][y].b;": "the index 4 in a row of 4, and so reads `cube[1][0][0].b`",
    "for (int k = 0; k < 3; k++) if (blockIdx.x == 150) sum += tile[y][x + k];": "of block 150",
}
MEANT = [
    "sum = tile[y][x];",
    "if (x < 7) sum = tile[y][x + 1];",
    "sum = tile[0][8 * y + x];",
    "sum = (&tile[0][0])[8 * y + x];",
    "const float *centre = &tile[y][4]; sum = centre[x - 4];",
    "const float *mine = &tile[y][x]; sum = mine[x ? -1 : 0];",
    "sum = ((const float *)((const float2 *)tile + y))[x];",
]
BODIES = [*OVERRUNS, *MEANT]
PRELUDE = """struct Pair { float a, b; };
__constant__ float mask[3][5];
__device__ Pair cube[4][4][4];
#define START int x = threadIdx.x, y = threadIdx.y; __shared__ float tile[6][8]; float own[3][3], sum = 0; \\
    for (int r = y; r < 6; r += 4) tile[r][x] = 0; __syncthreads();
"""
SOURCE = PRELUDE + "".join(f'extern "C" __global__ void k{n}() {{ START {body} }}\n' for n, body in enumerate(BODIES))


@pytest.fixture(scope="module")
def simulator():
    return simulators_here(compiled(SOURCE))[0]


def findings(simulator, body, threads=1):
    simulator.configure(Options(checks_ordering=True, threads=threads))
    shape = {"grid": (200, 1, 1), "block": (8, 4, 1), "shared_bytes": 0}
    outcome = simulator.launch(Launch(kernel=f"k{BODIES.index(body)}", arguments=(), alignments=(), **shape))
    assert outcome.ending is Ending.FINISHED
    return [worded(each) for each in outcome.noticed]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("body", OVERRUNS)
def test_it_is_named_on_its_line(simulator, body, threads):
    (found,) = findings(simulator, body, threads)
    assert (found.code, found.severity) == ("out-of-bounds", "warning")
    assert body in SOURCE.split("\n")[found.line - 1]
    assert OVERRUNS[body] in found.message


@pytest.mark.parametrize("body", MEANT)
def test_a_flat_index_or_a_pointer_is_not(simulator, body):
    assert findings(simulator, body) == []
