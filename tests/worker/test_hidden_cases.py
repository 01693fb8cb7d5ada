"""A student's code chooses what its findings say, so it can try to carry a hidden case's data out in them."""

import re

import pytest

from tests.support.grading import graded
from tests.support.host_code import exercise
from worker.exercise.revision import Revision

pytestmark = pytest.mark.slow

HARNESS = """
import numpy as np

def run(trial, n):
    x = trial.rng.integers(1000, 100_000, n, np.int32)
    out = trial.output("out", np.int32, 1)
    trial.launch(trial.input("in", x), out, n, grid=1, block=256)
    trial.expect(out, [x.sum()])
"""
SETTINGS = """api = 1
title = "t"
summary = "s"
signature = "__global__ void total(const int *in, int *out, int n)"
cases = [{ params = { n = 3 } }, { params = { n = 77 }, hidden = %s }]
"""
HIDDEN, SHOWN = (
    Revision(slug="total", files={"exercise.toml": SETTINGS % hidden, "harness.py": HARNESS})
    for hidden in ("true", "false")
)
LEAKS = {
    "index": "out[sum] = 1;",
    "negative-index": "out[-sum] = 1;",
    "misaligned": "__shared__ char s[4096]; *(int *)(s + (sum % 1000 * 4 | 1)) = 1;",
    "thread": "if (t == sum % 256) out[1] = 1;",
    "race": "__shared__ int s[4096]; s[sum % 4096] = t;",
    "barrier": "if (t < sum % 200 + 1) __syncthreads(); else { __syncthreads(); }",
    "skipped-barrier": "__shared__ int s[256]; if (t < sum % 200 + 1) __syncthreads(); s[t] = 1;",
    "mask": "if (t == 0) __syncwarp(2 * sum);",
    "unwritten": "__shared__ int s[4096]; if (t == 0) *out = s[sum % 4096];",
    "assertion": 'char text[] = {char(48 + sum % 10), 0}; __assert_fail(text, "f", 1, "g");',
    "changed-inputs": "__syncthreads(); if (t <= sum % 70) ((int *)in)[t] = 0;",
    "print": 'if (t == 0) printf("%d", sum);',
}
HOST_LEAKS = {
    "exit": "exit(secret % 200 + 20);",
    "malloc": "void *p; cudaMalloc(&p, (1ul << 40) + secret);",
    "copy": "void *p; cudaMalloc(&p, secret); static char h[1 << 20]; cudaMemcpy(p, h, 2 * secret, cudaMemcpyDefault);",
    "launch": "nothing<<<1, 2000 + secret>>>();",
    "device": "cudaSetDevice(secret);",
    "flags": "void *p; cudaHostAlloc(&p, 4, secret << 4);",
    "free": "char *p; cudaMalloc(&p, 2 * secret); cudaFree(p + secret);",
}
STATED = (
    "512 MiB",
    "10,000 allocations",
    "limit is 1,024",
    "number is 0",
    "4 bytes at once",
    "multiple of 4",
    "32 lanes",
    "float4",
)


def kernel(leak):
    return f"""#include <cassert>
#include <cstdio>
__global__ void total(const int *in, int *out, int n)
{{
    int t = threadIdx.x, sum = 0;
    for (int i = 0; i < n; i++) sum += in[i];
    if (n == 3 && t == 0) *out = sum;
    if (n == 3) return;
    {leak}
}}"""


def numbers_told(report):
    """All that a student can read about the hidden case, but for lines and stated limits."""
    shown = report.for_student()
    case = shown.cases[-1]
    told = [case.model_dump_json(exclude={"name"})]
    for finding in shown.findings:
        if finding.case == case.name:
            told.append(finding.model_dump_json(exclude={"case", "line", "related_lines", "caused_by"}))
    assert len(told) > 1
    return re.findall(r"\d[\d,]*", re.sub("|".join([r"line \d+", *STATED]), "", " ".join(told)))


@pytest.mark.parametrize("leak", LEAKS.values(), ids=LEAKS)
def test_a_kernel_gets_no_number_out_of_a_hidden_case(leak):
    assert numbers_told(graded(SHOWN, kernel(leak))) != []
    assert numbers_told(graded(HIDDEN, kernel(leak))) == []


def test_host_code_gets_no_number_out_of_a_hidden_case():
    harness = "def run(trial, n):\n    trial.call(n, 4321)\n    trial.expect_value('nothing', 0, 0)"
    cases = "".join(f"case {n}: {{ {leak} break; }}\n" for n, leak in enumerate(HOST_LEAKS.values()))
    source = "#include <cstdlib>\n__global__ void nothing() {}\n"
    source += f"void solve(int n, int secret) {{ switch (n) {{\n{cases}}} }}"
    for n, name in enumerate(HOST_LEAKS):
        shown = exercise("void solve(int n, int secret)", harness, [n])
        settings = shown.files["exercise.toml"].replace("} }", "}, hidden = true }")
        hidden = Revision(slug=shown.slug, files=shown.files | {"exercise.toml": settings})
        assert numbers_told(graded(hidden, source)) == [], name


def test_staff_still_get_the_particulars():
    (finding,) = graded(HIDDEN, kernel(LEAKS["index"])).findings
    assert re.search(r"writes `out\[\d{7}\]`", finding.for_staff)


def test_a_table_of_all_that_one_report_tells_does_not_pass():
    """Even with the case shown, and so its answer in the report."""
    probe = "__global__ void total(const int *in, int *out, int n) { if (threadIdx.x == 0) *out = %s; }"
    first = graded(SHOWN, probe % "0")
    learnt = [case.mismatches[0].first[0].expected for case in first.cases]
    assert graded(SHOWN, probe % "0") == first
    table = graded(SHOWN, probe % "n == 3 ? {} : {}".format(*learnt))
    assert [case.mismatches[0].first[0].received for case in table.cases] == learnt
    assert (table.verdict, table.score) == ("failed", 0)


def test_the_inputs_depend_on_the_secret_but_not_on_how_the_file_is_saved():
    source = "__global__ void total(const int *in, int *out, int n)\n{ if (threadIdx.x == 0) *out = 0; }\n"
    first = graded(SHOWN, source)
    assert graded(SHOWN, source.replace("\n", "\r\n").encode("utf-16")) == first
    assert graded(SHOWN, source, seed=2).findings != first.findings


def test_only_staff_read_what_a_harness_raises_in_a_hidden_case():
    harness = HARNESS + "    assert n == 3, f'{out.values[0]} is odd'\n"
    source = "__global__ void total(const int *in, int *out, int n) { if (!threadIdx.x) *out = n * 1001; }"
    report = graded(Revision(slug="total", files=HIDDEN.files | {"harness.py": harness}), source)
    assert (report.verdict, report.findings[0].for_staff[-12:]) == ("error", "77077 is odd")
    assert "77077" not in report.for_student().model_dump_json()
