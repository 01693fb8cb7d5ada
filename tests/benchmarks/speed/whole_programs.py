"""`warpgrade run` with no GPU."""

import os
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.speed import usual
from tests.benchmarks.speed.tables import heading, ratios, row, spread
from tests.support import programs as labelled

_SECONDS = 300
_MANY_LAUNCHES = """#include <chrono>
#include <cstdio>
__global__ void count(int *x) { x[threadIdx.x]++; }
int main()
{
    int *x;
    cudaStream_t streams[2];
    cudaMalloc(&x, 256), cudaMemset(x, 0, 256);
    for (auto &each : streams) cudaStreamCreate(&each);
    for (int part = 0; part < 10; part++) {
        auto began = std::chrono::steady_clock::now();
        for (int k = 0; k < 10000; k++) count<<<1, 32, 0, streams[k % 2]>>>(x + k % 2 * 32);
        std::chrono::duration<double, std::milli> spent = std::chrono::steady_clock::now() - began;
        printf("%f ", spent.count() / 10000);
    }
    cudaFree(x);
}
"""


def programs(samples, environment, options):
    """A cold `warpgrade run` of each correct program in tests/programs, beside nvcc's own build of it."""
    theirs, ours, toolchain, right = {}, {}, environment.toolchain, 0
    chosen = [each for each in labelled.programs() if each.is_correct]
    heading("No GPU, a cold `warpgrade run`: seconds for nvcc's build, and for the whole run")
    for program in chosen:
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
            program.save(folder)
            build = [toolchain.nvcc, f"-L{toolchain.cudart.parent}", *program.build_words]
            seconds, status = usual.timed(build, folder, seconds=_SECONDS)
            if status == 0:  # It may need a library that is not installed.
                theirs[program] = seconds
            command = [sys.executable, "-m", "grader.cli", "run", "--engine", "sim", *program.words]
            ours[program], status = usual.timed(
                command, folder, seconds=_SECONDS, env=os.environ | {"WARPGRADE_CACHE_DIR": cache}
            )
        right += status == 0
        row(str(program), f"{theirs.get(program, float('nan')):5.2f} {ours[program]:5.2f}{'  FAILED' * (status != 0)}")
    row("Warpgrade", spread(list(ours.values()), "s"))
    ratios(f"Warpgrade / nvcc, on {len(theirs)} programs", ours, theirs, "  (target: at most 3)")
    return right == len(chosen)


def many_launches(samples, environment, options):
    """100,000 launches on two streams, with no wait between them."""
    with tempfile.TemporaryDirectory() as folder:
        report = labelled.report_on(Path(folder), _MANY_LAUNCHES, "--engine", "sim")
    each = list(map(float, report["stdout"].split()))
    heading("Milliseconds for a launch, in each 10,000 of 100,000")
    print(" ", *(f"{part:.3f}" for part in each))
    row("the last over the first", f"{each[-1] / each[0]:.2f} times  (target: no growth)")
    return report["verdict"] == "passed"
