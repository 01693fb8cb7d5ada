"""What leaves a trace in a fingerprint, and what does not."""

import re

import pytest

from grader.similarity.index import occurrences
from tests.support.grading import runner_for
from tests.support.similarity import read
from worker.exercise.revision import Revision, find
from worker.model.fingerprint import View
from worker.model.source import SourceTree
from worker.service.fingerprinting import FingerprintJob

PLAIN = """
__global__ void add(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float sum = 0.0f;
        for (int k = 1; k < n; k *= 2)
            sum += in[i + k];
        out[i] = sum;
    }
}
"""
LOOP = "for (int k = 1; k < n; k *= 2)\n            sum += in[i + k];"
DISGUISES = {
    "renamed": PLAIN.replace("sum", "total")
    .replace(" k", " step")
    .replace("(k", "(step")
    .replace("in[", "a[")
    .replace("*in", "*a"),
    "reordered": PLAIN.replace("blockIdx.x * blockDim.x + threadIdx.x", "threadIdx.x + blockDim.x * blockIdx.x"),
    "respelt": PLAIN.replace(LOOP, "int k = 1; while (n > k) { sum = in[i + k] + sum; k <<= 1; }"),
    "returns early": PLAIN.replace("if (i < n) {", "if (i >= n) return; {"),
    "a temporary": PLAIN.replace("out[i] = sum;", "const float result = (float)sum; out[i] = result;"),
    "extracted": "__device__ void more(float &s, const float *p, int at) { s += p[at]; }"
    + PLAIN.replace("sum += in[i + k];", "more(sum, in, i + k);"),
    "a lambda": PLAIN.replace(LOOP, "auto at = [&](int j) { return in[i + j]; };" + LOOP.replace("in[i + k]", "at(k)")),
    "dead code": "__global__ void unused(int *p) { p[0] = 7; }"
    + PLAIN.replace("out[i] = sum;", "int junk = n * 3; junk++; (void)junk; if (0) { out[1] = 2; } out[i] = sum;"),
}


def hashes(fingerprint, view):
    return set(occurrences(fingerprint, view).hashes.tolist())


def made(files, slug="reduction", **options):
    sources = SourceTree(files={name: text.encode() for name, text in files.items()})
    return runner_for().fingerprint(FingerprintJob(sources=sources, revision=find(slug), **options))


@pytest.mark.parametrize("name", DISGUISES)
def test_a_disguise_leaves_the_data_flow_as_it_was(name):
    assert DISGUISES[name] != PLAIN
    assert hashes(read(DISGUISES[name], "add"), View.DATA_FLOW) == hashes(read(PLAIN, "add"), View.DATA_FLOW)


@pytest.mark.parametrize("name", ["renamed", "dead code"])
def test_names_and_dead_code_leave_the_tokens_as_they_were(name):
    assert hashes(read(DISGUISES[name], "add"), View.TOKENS) == hashes(read(PLAIN, "add"), View.TOKENS)


@pytest.mark.parametrize("change", [("i + k", "i - k"), ("k *= 2", "k += 2"), ("i < n", "i <= n")])
@pytest.mark.parametrize("view", [View.TOKENS, View.DATA_FLOW])
def test_another_computation_has_other_features(change, view):
    assert hashes(read(PLAIN.replace(*change)), view) != hashes(read(PLAIN), view)


def test_host_code_counts():
    launch = "void solve(float *p, int n) { add<<<(n + 63) / 64, 64>>>(p, p, n); cudaDeviceSynchronize(); }"
    assert hashes(read(PLAIN + launch, "solve"), View.DATA_FLOW) > hashes(read(PLAIN), View.DATA_FLOW)


def test_a_file_with_a_syntax_error_keeps_most_of_its_features():
    whole, broken = (hashes(read(text, "add"), View.TOKENS) for text in (PLAIN, PLAIN.replace("0.0f;", "0.0f")[:-2]))
    assert len(whole & broken) > 0.8 * len(whole)


@pytest.mark.parametrize(
    "body",
    [
        "out[0] = " + "(" * 3000 + "1" + ")" * 3000 + ";",
        "out[0] = " + " + ".join(["n"] * 3000) + ";",
        "f(out, n); out[0] = 1 << 99999999999999999999999999999999999999999999999 + 09 + ²;",
        "int a, b; a = b; b = a; out[a] = b ? : *&; }}} é <<< ",
    ],
    ids=["deep", "long", "recursive", "broken"],
)
def test_odd_code_is_read(body):
    assert hashes(read(f"void f(int *out, int n) {{ {body} }}"), View.TOKENS)


def test_calls_that_multiply_are_followed_only_so_far():
    chain = "".join(f"void f{k + 1}(int *p) {{ f{k}(p); f{k}(p + 1); }}\n" for k in range(40))
    assert hashes(read("void f0(int *p) { p[0] = 1; }\n" + chain, "f40"), View.DATA_FLOW)


@pytest.mark.slow
def test_macros_in_a_header_leave_no_trace_in_any_view_and_lines_count_through_the_files():
    plain = find("reduction").solution
    header = "#pragma once\n#define WAIT() __syncthreads()\n#define HALF(x) ((x) / 2)\n"
    hidden = '#include "z.h"\n' + plain.replace("__syncthreads()", "WAIT()").replace(
        "blockDim.x / 2", "HALF(blockDim.x)"
    )
    first, second = made({"kernel.cu": plain}), made({"kernel.cu": hidden, "z.h": header})
    assert list(second.files) == ["z.h", "kernel.cu"]
    for view in View:
        assert hashes(first, view) == hashes(second, view) != set()
        assert (occurrences(second, view).lines == occurrences(first, view).lines + 5).all()


@pytest.mark.slow
def test_work_that_neither_compiles_nor_preprocesses_has_its_source():
    assert set(made({"kernel.cu": "#if 1\n" + PLAIN}).views) == {View.TOKENS, View.DATA_FLOW}


def test_a_file_that_is_not_source_says_so():
    assert "is a PDF" in made({"kernel.cu": "%PDF-1.4"}).failure


@pytest.mark.exhaustive
def test_a_librarys_kernels_are_not_the_students():
    source = """#include <thrust/execution_policy.h>
#include <thrust/scan.h>
void solve(const float *in, float *out, int n) { thrust::inclusive_scan(thrust::device, in, in + n, out); }"""
    scan = find("scan-host")
    allowing = scan.files | {"exercise.toml": re.sub(r"(?m)^forbid.*", "", scan.files["exercise.toml"])}
    job = FingerprintJob(sources=SourceTree.of(source.encode()), revision=Revision(slug=scan.slug, files=allowing))
    assert runner_for().fingerprint(job).views[View.PTX].hashes == b""
