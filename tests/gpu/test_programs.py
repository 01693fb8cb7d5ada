"""Whole programs on a card."""

import pytest

from tests.support.programs import accusations, programs, report_on

pytestmark = pytest.mark.gpu

GROWING = """#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
struct Job { unsigned *data, *table; };
__device__ unsigned table[4];
__constant__ unsigned factor;
__managed__ unsigned rounds = 5;
__global__ void stir(const Job *job, int n, int steps)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    assert(steps > 0 || i);
    if (i >= n) return;
    unsigned x = job->data[i];
    for (int k = 0; k < steps; k++) x = x * factor + job->table[k % 4];
    job->data[i] = x;
    if (i == 0) rounds++;
}
__global__ void swap_ends(unsigned *data, int n)
{
    unsigned far = data[n - 1 - blockIdx.x];
    cooperative_groups::this_grid().sync();
    data[n - 1 - (gridDim.x - 1 - blockIdx.x)] = far;
}
int main(int, char **argv)
{
    int n = 1 << 16, steps[] = {3, atoi(argv[1]), 2};
    unsigned three = 3, terms[] = {1, 2, 3, 4}, expected = 7;
    Job job, *on_device;
    cudaMallocManaged(&job.data, 4 * n);
    for (int i = 0; i < n; i++) job.data[i] = i == n - 4 ? 7 : i;
    cudaGetSymbolAddress((void **)&job.table, table);
    cudaMemcpyToSymbol(table, terms, sizeof terms), cudaMemcpyToSymbol(factor, &three, 4);
    cudaMalloc(&on_device, sizeof job), cudaMemcpy(on_device, &job, sizeof job, cudaMemcpyHostToDevice);
    for (int each : steps) {
        stir<<<n / 256, 256>>>(on_device, n, each);
        cudaDeviceSynchronize();
        rounds += 10;
        for (int k = 0; k < each; k++) expected = expected * 3 + terms[k % 4];
    }
    void *arguments[] = {&job.data, &n};
    cudaLaunchCooperativeKernel((void *)swap_ends, 4, 1, arguments);
    cudaDeviceSynchronize();
    printf("%d %u", job.data[n - 1] == expected, rounds);
    cudaFree(job.data), cudaFree(on_device);
}
"""
FUNCTION_POINTER = """#include <cstdio>
__device__ int twice(int x) { return 2 * x; }
__device__ int (*chosen)(int) = twice;
__global__ void call(int (*f)(int)) { printf("%d", f(21)); }
int main()
{
    int (*f)(int);
    cudaMemcpyFromSymbol(&f, chosen, sizeof f);
    call<<<1, 1>>>(f);
}
"""


@pytest.mark.parametrize("program", programs(), ids=str)
def test_a_program_gets_its_labelled_verdict_with_a_card(tmp_path, program):
    report = program.report(tmp_path)
    program.check(report)
    assert report["engines"] == ["sim", "gpu"] or not program.is_correct


@pytest.mark.parametrize("program", [each for each in programs() if each.is_correct], ids=str)
def test_a_correct_program_prints_the_same_on_the_card_alone(tmp_path, environment, program):
    report = program.report(tmp_path, "--engine", "gpu")
    program.check(report)
    assert (report["engines"], report["card"], report["checked_launches"]) == (["gpu"], environment.card.name, 0)


@pytest.mark.parametrize(("steps", "checked", "notes"), [("4", 4, []), ("100000", 1, [("not-simulated", 36)])])
def test_the_card_takes_over_where_the_simulator_s_work_ends(tmp_path, steps, checked, notes):
    report = report_on(tmp_path, GROWING, "--max-work", "1", "--", steps)
    assert (report["verdict"], report["stdout"], report["engines"]) == ("passed", "1 38", ["sim", "gpu"])
    assert (report["launches"], report["checked_launches"]) == (4, checked)
    assert [(each["code"], each["line"]) for each in report["findings"]] == notes


def test_an_assertion_on_the_card_has_its_file_and_line(tmp_path):
    report = report_on(tmp_path, GROWING, "--engine", "gpu", "--", "0")
    (found,) = accusations(report)
    assert "Assertion `steps > 0 || i` failed" in report["stdout"]
    assert (found["code"], found["file"], found["line"]) == ("assertion-failed", "main.cu", 12)


@pytest.mark.parametrize(("engine", "engines"), [("auto", ["sim"]), ("gpu", ["gpu"])])
def test_one_engine_s_function_pointer_never_reaches_another(tmp_path, engine, engines):
    report = report_on(tmp_path, FUNCTION_POINTER, "--engine", engine)
    assert (report["verdict"], report["stdout"], report["engines"]) == ("passed", "42", engines)
