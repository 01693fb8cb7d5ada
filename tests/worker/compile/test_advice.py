"""The usual compile errors, from the real compiler."""

import pytest

from tests.support.grading import graded
from worker.compile import steps
from worker.sandbox.process import Confined, confine

pytestmark = pytest.mark.slow


def add(statement, before=""):
    """`before` is line 1 and the statement line 4."""
    return f"{before}\n__global__ void add(int *a, int *b, int *c)\n{{\n    {statement}\n    *c = *a + *b;\n}}\n"


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        (add("", '#include "solve.h"'), 1, "Only the files that the exercise takes"),
        (add("", "#include <opencv2/core.hpp>"), 1, "not installed"),
        (add("std::cout << *a;", "#include <iostream>"), 4, "`printf`"),
        (add("__synchthreads();"), 4, "`__syncthreads`"),
        (add("_syncthreads();"), 4, "`__syncthreads`"),
        (add("int i = threadidx.x;"), 4, "`threadIdx`"),
        (add("int i = threadIdx;"), 4, "`.x`"),
        (add("int i = blockIdx.x * blockDim + threadIdx.x;"), 4, "`.x`"),
        (add("if (threadIdx == 0) return;"), 4, "`.x`"),
        (add("*c = a[threadIdx];"), 4, "`.x`"),
        (add("*c = twice(1);", "int twice(int x) { return 2 * x; }"), 4, "`__device__`"),
        (add("printf(\u201chello\u201d);", "#include <cstdio>"), 4, '`"`'),
        (add("int\u00a0i = 0;"), 4, "a plain space"),
        (add("*c = *a \u2013 *b;"), 4, "`-`"),
        (add("*c = __shfl(*a, 0);"), 4, "`__shfl_sync("),
        (add("*c = __shfl_down(*a, 1);"), 4, "`__shfl_down_sync("),
        (add("*c = __any(*a);"), 4, "`__any_sync("),
        (add("if (__all(*a)) return;"), 4, "`__all_sync("),
        (add("", "texture<float, 1, cudaReadModeElementType> image;"), 1, "`cudaTextureObject_t`"),
        (add("", "int main() { cudaThreadSynchronize(); }"), 1, "`cudaDeviceSynchronize()`"),
        (add("int i = 0\n    int j = 0;"), 4, "Every statement ends"),
        (add("int i = 0 int j = 0;"), 4, "Every statement ends"),
        (add("int N = 3;", "#define N 256"), 4, "Rename one"),
        (add("__shared__ volatile int s[65536]; s[*a] = 1;"), None, "262,144"),
        (add("*c = missing(1);", "__device__ int missing(int);"), None, "Define it"),
    ],
    ids=lambda value: value.split("\n")[3].strip() or value.split("\n")[0] if "\n" in str(value) else "",
)
def test_an_error_is_put_in_a_students_words(source, line, words):
    report = graded("add", source)
    assert (report.verdict, report.score) == ("compile-error", 0)
    first = report.findings[0]
    assert (first.code, first.line) == ("compile-error", line), first
    assert words in (first.hint or ""), first


def test_an_error_inside_a_header_is_blamed_on_the_line_that_led_there():
    source = add("cub::BlockReduce<void, 1>::TempStorage storage;", "#include <cub/block/block_reduce.cuh>")
    first = graded("add", source).findings[0]
    assert first.line == 4
    assert "/" not in first.message


def test_a_warning_costs_nothing():
    report = graded("add", add("int unused;"))
    assert (report.verdict, report.score) == ("passed", 100)
    assert [(f.code, f.severity, f.line) for f in report.findings] == [("compiler-warning", "warning", 4)]


def test_a_file_that_exhausts_the_compiler_is_told_so(monkeypatch):
    monkeypatch.setattr("worker.compile.toolchain.CPU_SECONDS", 2)
    doubling = "\n".join(f"#define M{n + 1} M{n} M{n}" for n in range(40))
    report = graded("add", add("M40", f"#define M0 *c += 1;\n{doubling}"))
    assert (report.verdict, report.findings[0].title) == ("compile-error", "the file is too much for the compiler")


@pytest.mark.parametrize(("busy", "verdict"), [("while :; do :; done", "compile-error"), ("kill -9 $$", "error")])
def test_a_killed_compiler_is_the_file_s_fault_only_once_its_time_is_used(monkeypatch, busy, verdict):
    monkeypatch.setattr("worker.compile.toolchain.CPU_SECONDS", 1)
    step = f"/bin/sh -c 'trap : XCPU; {busy}'; exit $?"
    monkeypatch.setattr(steps, "confine", lambda _, *rest, **named: confine(["/bin/sh", "-c", step], *rest, **named))
    assert graded("add", add("// The cache has not seen this.")).verdict == verdict


def test_a_compiler_that_spends_its_time_on_paging_is_not_the_file_s_fault(monkeypatch):
    """`make test-gradescope` has it starved in earnest."""
    monkeypatch.setattr("worker.compile.toolchain.CPU_SECONDS", 1)
    monkeypatch.setattr(Confined, "major_faults", lambda _: 100_000)
    spin = ["/bin/sh", "-c", "while :; do :; done"]
    monkeypatch.setattr(steps, "confine", lambda _, *rest, **named: confine(spin, *rest, **named))
    report = graded("add", add("// The cache has not seen this either."))
    assert (report.verdict, report.score) == ("error", None)
    assert "ran out of memory" in report.findings[0].message


def test_a_file_cannot_tell_the_checked_build_from_the_real_one():
    assert graded("add", add("", "#ifdef __CUDACC_DEBUG__\n#error seen\n#endif")).verdict == "passed"
