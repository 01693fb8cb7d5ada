"""Whole programs on the simulator."""

import pytest

from tests.support.programs import accusations, programs, report_on

pytestmark = pytest.mark.slow

ALWAYS = {"cooperative-diffusion"}
MISALIGNED = """#include <cstdlib>
__device__ float table[8];
__global__ void first(const float *x, float *y)
{
    float4 four = *reinterpret_cast<const float4 *>(x);
    *y = four.x + four.y + four.z + four.w;
}
int main(int, char **argv)
{
    float *x, *y;
    cudaMalloc(&x, 64), cudaMemset(x, 0, 64);
    cudaGetSymbolAddress((void **)&y, table);
    first<<<1, 1>>>(x, y);
    first<<<1, 1>>>(x + atoi(argv[1]), y + 1);
    cudaFree(x);
}
"""
NEVER_SET = """__global__ void sum(float *x)
{
    float total;
    total += x[0];
    if (total > 0) x[1] = total;
}
int main()
{
    float *x;
    cudaMalloc(&x, 8), cudaMemset(x, 0, 8);
    sum<<<1, 1>>>(x);
    cudaFree(x);
}
"""
IN_PLACE = """#include <cstdio>
#include <thrust/device_vector.h>
#include <thrust/tabulate.h>
#include <thrust/unique.h>
struct Half { __device__ int operator()(int i) const { return i / 2; } };
int main(int, char **argv)
{
    thrust::device_vector<int> keys(10000);
    thrust::tabulate(keys.begin(), keys.end(), Half());
    if (argv[1][0] == 'u')
        printf("%d", int(thrust::unique(keys.begin(), keys.end()) - keys.begin()));
    else
        thrust::transform(keys.begin(), keys.end() - 1, keys.begin() + 1, Half());
}
"""


@pytest.mark.parametrize(
    "program",
    [pytest.param(each, marks=() if str(each) in ALWAYS else pytest.mark.exhaustive) for each in programs()],
    ids=str,
)
def test_a_program_gets_its_labelled_verdict(tmp_path, program):
    program.check(program.report(tmp_path, "--engine", "sim"))


@pytest.mark.parametrize(("shift", "found"), [("4", []), ("1", [("misaligned-access", 5)])])
def test_a_vector_access_must_be_aligned(tmp_path, shift, found):
    report = report_on(tmp_path, MISALIGNED, "--", shift)
    assert [(each["code"], each["line"]) for each in accusations(report)] == found
    assert (report["launches"], report["checked_launches"]) == (2, 2)


def test_a_variable_that_is_plainly_never_set_is_followed(tmp_path):
    assert [each["code"] for each in accusations(report_on(tmp_path, NEVER_SET))] == ["uninitialized-read"]


@pytest.mark.exhaustive
@pytest.mark.parametrize(("step", "found"), [("unique", []), ("shift", [("data-race", 13)])])
def test_thrust_may_work_in_place_but_the_caller_s_ranges_may_not_overlap(tmp_path, step, found):
    report = report_on(tmp_path, IN_PLACE, "--", step)
    assert [(each["code"], each["line"]) for each in accusations(report)] == found
    assert report["stdout"] == "5000" * (step == "unique")
