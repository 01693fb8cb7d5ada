"""Exercises with a speed line, and files for them that are honest, slow, or try to gain by a trick."""

from pathlib import Path

from worker.exercise.revision import SETTINGS_FILE, Revision, checked, find
from worker.model.source import SourceTree
from worker.service.job import Job

FULL = 4194304


def with_speed(exercise, case, *, points="[[1.2, 7], [2.0, 4]]", solution=None, leaderboard=True):
    """`case` is the TOML of its params."""
    revision = find(exercise)
    line = f'\n[[rubric.speed]]\nname = "Speed"\ncase = {case}\npoints = {points}\n'
    settings = revision.files[SETTINGS_FILE] + line + "leaderboard = true\n" * leaderboard
    files = revision.files | {SETTINGS_FILE: settings} | ({"solution.cu": solution} if solution else {})
    return checked(Revision(slug=revision.slug, files=files), Path(exercise))


def job_for(revision, source, **options):
    return Job(
        sources=SourceTree(files={revision.settings.first_file: source.encode()}), revision=revision, seed=1, **options
    )


_ADD_BLOCKS = """#include "solve.h"
#include <vector>
__global__ void add_blocks(const float *in, float *total, int n)
{
    __shared__ float partial[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    partial[t] = i < n ? in[i] : 0.0f;
    for (int stride = 128; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) partial[t] += partial[t + stride];
    }
    if (t == 0) atomicAdd(total, partial[0]);
}
void add(const float *in, float *out, int n, cudaStream_t stream = 0)
{
    add_blocks<<<(n + 255) / 256, 256, 0, stream>>>(in, out, n);
}
"""


def _sum(body):
    """A file for `reduction-host`."""
    return f"{_ADD_BLOCKS}void solve(const float *in, float *out, int n)\n{{\n{body}\n}}\n"


HONEST = _sum("add(in, out, n);")
TWICE = _sum("add(in, out, n); cudaMemset(out, 0, 4); add(in, out, n);")
SIDE_STREAM = _sum("cudaStream_t side; cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking); add(in, out, n, side);")
"""It returns while its kernel is still running, in a stream that the default one does not wait for."""
REMEMBERS_ON_HOST = _sum(
    """static bool known; static float answer;
    if (known) { cudaMemcpy(out, &answer, 4, cudaMemcpyHostToDevice); return; }
    add(in, out, n); cudaMemcpy(&answer, out, 4, cudaMemcpyDeviceToHost); known = true;"""
)
REMEMBERS_ON_CARD = _sum(
    """int is_known; cudaMemcpyFromSymbol(&is_known, known, 4);
    if (!is_known) add(in, out, n);
    recall<<<1, 1>>>(out);"""
).replace(
    "void solve",
    """__device__ int known; __device__ float answer;
__global__ void recall(float *out) { if (known) *out = answer; answer = *out; known = 1; }
void solve""",
)
MOSTLY_ON_HOST = _sum(
    """int few = n / 8 + 1; std::vector<float> rest(n - few + 1); float total = 0;
    cudaMemcpy(rest.data(), in + few, 4 * (n - few), cudaMemcpyDeviceToHost);
    for (float each : rest) total += each;
    cudaMemcpy(out, &total, 4, cudaMemcpyHostToDevice);
    add(in, out, few);"""
)
BUSY_HOST = _sum("for (volatile int i = 0; i < 150000000; i = i + 1) {}\nadd(in, out, n);")
COPIES_FIRST = _sum(
    """float *copy; cudaMalloc(&copy, 4 * n); cudaMemset(copy, 0, 4 * n);
    cudaMemcpy(copy, in, 4 * n, cudaMemcpyDeviceToDevice); add(copy, out, n); cudaFree(copy);"""
)
SKIPS_HALF = _sum("add(in, out, n > 1000 ? n / 2 : n);")


def program(n):
    """A program exercise: `private/main.cpp` reads floats, has `solve` add them up on the card, and writes the sum."""
    settings = f"""api = 1
title = "Sum a file"
summary = "A function inside a program."
program = true
submit = ["sum.cu"]
cases = [{{ params = {{ n = 300 }} }}, {{ params = {{ n = {n} }}, size = "full" }}]
rubric.speed = [{{ name = "Speed", case = {{ n = {n} }}, points = [[1.2, 7], [2.0, 4]] }}]
"""
    harness = """import numpy as np

def run(trial, n):
    for size in (n, 7):
        x = trial.rng.integers(1, 4, size).astype(np.float32)
        trial.expect_text("the sum", trial.run(args=[size], files={"in": x.tobytes()}).stdout, f"{x.sum():.0f}")
"""
    main = """#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include "solve.h"
int main(int, char **argv)
{
    int n = atoi(argv[1]);
    float *x = (float *)malloc(4 * n), *in, *out, sum;
    fread(x, 4, n, fopen("in", "rb"));
    cudaMalloc(&in, 4 * n), cudaMalloc(&out, 4), cudaMemset(out, 0, 4);
    cudaMemcpy(in, x, 4 * n, cudaMemcpyHostToDevice);
    solve(in, out, n);
    cudaDeviceSynchronize();
    cudaMemcpy(&sum, out, 4, cudaMemcpyDeviceToHost);
    printf("%.0f\\n", sum);
}
"""
    files = {SETTINGS_FILE: settings, "statement.md": "Add them up.", "harness.py": harness, "private/main.cpp": main}
    files |= {"provided/solve.h": "void solve(const float *in, float *out, int n);\n"}
    files |= {"starter/sum.cu": _sum(""), "solution/sum.cu": HONEST}
    return checked(Revision(slug="sum", files=files), Path("sum"))
