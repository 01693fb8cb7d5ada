"""Calls that fail on purpose in a whole program, beside those that are ignored or wrong on any machine."""

import pytest

from tests.support.program_cases import ProgramCases

pytestmark = pytest.mark.slow

HEAD = """#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#define REPORT(call) do { if (cudaError_t error = (call)) puts(cudaGetErrorName(error)); } while (0)
#define MUST(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
const size_t GIB = 1 << 30;
int *x, host[32];
__global__ void fill(int *to) { to[threadIdx.x] = 7; }
__global__ void tiled(int *to) { to[threadIdx.x] = 7; }
void show() { cudaMemcpy(host, x, 128, cudaMemcpyDefault), printf("%d", host[3]); }
void use() { fill<<<1, 32>>>(x), show(); }
void work() { cudaMalloc(&x, 128), use(); }
int main(int, char **argv)
{
"""
RIGHT = {
    "less on another line": ("if (cudaMalloc(&x, 8 * GIB) != cudaSuccess)\ncudaMalloc(&x, 128);\nuse();", "7"),
    "less in a loop": ("for (size_t size = GIB << 10; cudaMalloc(&x, size); size >>= 7) {}\nuse();", "7"),
    "less until there is a pointer": (
        "for (size_t size = 8 * GIB; !x; size >>= 14) cudaMalloc(&x, size);\nuse();",
        "7",
    ),
    "the last error is asked": (
        "cudaMallocManaged(&x, 8 * GIB);\nif (cudaGetLastError()) cudaMallocManaged(&x, 128);\nuse();",
        "7",
    ),
    "less pinned memory": (
        "cudaError_t error =\ncudaMallocHost(&x,\n20 * GIB);\nif (error)\ncudaMallocHost(&x, 128);\nuse();",
        "7",
    ),
    "more than any machine has": ("REPORT(cudaMalloc(&x, GIB << 10));", "cudaErrorMemoryAllocation\n"),
    "devices are counted": (
        'int n = 0;\nwhile (cudaSetDevice(n) == cudaSuccess) n++;\nprintf("%d ", n), work();',
        "1 7",
    ),
    "a peer is tried": ("cudaDeviceEnablePeerAccess(1, 0);\ncudaGetLastError(), work();", "7"),
    "memory is pinned unless it is": (
        "unsigned flags;\nif (cudaHostGetFlags(&flags, host))\ncudaHostRegister(host, 128, 0);\nwork();",
        "7",
    ),
    "more shared memory is asked for": (
        """bool has = cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000) == cudaSuccess;
        if (!has) work();""",
        "7",
    ),
    "another kernel is launched": ("tiled<<<1, 32, 200000>>>(x);\nif (cudaGetLastError()) work();", "7"),
}
WRONG = {
    "an ignored device": "cudaSetDevice(1); // here\nwork();",
    "an error that is only stored": "cudaError_t error = cudaSetDevice(1); // here\nwork();",
    "an error that is thrown away": "if (!x) (void)cudaSetDevice(1); // here\nwork();",
    "an ignored allocation": "cudaMalloc(&x, GIB << 10); // here\nwork();",
    "the program gives up": "MUST(cudaSetDevice(1)); // here\nwork();",
    "the null pointer is used": "REPORT(cudaMalloc(&x, GIB << 10)); // here\nuse();",
    "a negative size": "REPORT(cudaMalloc(&x, -4)); // here\nwork();",
    "a double free": "work(), cudaFree(x);\nREPORT(cudaFree(x)); // here",
    "a copy that is too long": "work();\nREPORT(cudaMemcpy(x, host, 132, cudaMemcpyDefault)); // here",
    "a mistake beside a try": "work(), cudaFree(x);\nREPORT(cudaMalloc(&x, GIB << 10)); cudaMemset(0, 0, 4); // here",
    "too many threads": "tiled<<<1, 2048>>>(x); // here\nREPORT(cudaGetLastError());\nwork();",
    "a launch is reported and left out": "work();\ntiled<<<1, 32, 200000>>>(x); // here\nREPORT(cudaGetLastError());",
}
PAST_OUR_LIMIT = {
    "it exits": "MUST(cudaMalloc(&x, 8 * GIB)); // here\nuse();",
    "it returns 0": "if (cudaMalloc(&x, 8 * GIB)) return 0; // here\nuse();",
    "it goes on without": "REPORT(cudaMalloc(&x, 8 * GIB)); // here\nuse();",
    "a later allocation on its line succeeds": (
        "int *y;\nfor (int **p : {&x, &y}) REPORT(cudaMalloc(p, p == &x ? 8 * GIB : 4)); // here\nuse();"
    ),
    "it fails later": "if (cudaMalloc(&x, 8 * GIB)) work(); // here\nreturn 1;",
}
CASES = ProgramCases(HEAD, {name: body for name, (body, _) in RIGHT.items()} | WRONG | PAST_OUR_LIMIT)
QUICK = ("less on another line", "the program gives up")


def each_of(names):
    marked = (name if name in QUICK else pytest.param(name, marks=pytest.mark.exhaustive) for name in names)
    return pytest.mark.parametrize("name", [*marked])


@each_of(RIGHT)
def test_a_program_may_try_what_a_machine_can_refuse(tmp_path, name):
    CASES.check_right(tmp_path, name, RIGHT[name][1])


@each_of(WRONG)
def test_a_call_that_is_wrong_ignored_or_not_got_over_fails(tmp_path, name):
    CASES.check_wrong(tmp_path, name, "api-error")


@each_of(PAST_OUR_LIMIT)
def test_a_program_that_needs_more_than_our_limit_is_not_judged(tmp_path, name):
    CASES.check_wrong(tmp_path, name, "unsupported", verdict="needs-review")
