"""Each mistake is named first, on the line marked `here`, with these words."""

import pytest

from tests.support.corpus import accusations
from tests.support.host_code import Programs

DECLARATIONS = """
#include <stdexcept>
#include <thread>
#include <vector>
__device__ float table[300];
__managed__ int managed;
__global__ void same(const float *in, float *out) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void unset(float *out) { float x[2]; x[0] = 1; out[threadIdx.x] = x[threadIdx.x % 2]; }
__global__ void chatty() { printf("device\\n"); }
void on_cpu(const float *a, float *c, int n) { for (int i = 0; i < n; i++) c[i] = 2 * a[i]; }
int deeper(int n) { return deeper(n + 1) + 1; }
"""
PINNED = "float *p, *d = upload(a, n); cudaMallocHost(&p, BYTES); twice<<<2, 256>>>(d, d, n);\n"
MISTAKES = {
    "swapped copy": ("api-error", "wrong way round", "float *d = upload(a, n);\ncudaMemcpy(d, c, BYTES, D2H); // here"),
    "wrong kind that CUDA lets through": (
        "api-error",
        "happens to let this through",
        "float *d = upload(a, n); twice<<<2, 256>>>(d, d, n);\ncudaMemcpy(c, d, BYTES, cudaMemcpyHostToHost); // here",
    ),
    "a refusal on the line of a copy that was let through": (
        "api-error",
        "CUDA answers",
        "float *d = upload(a, n);\nfor (int k : {1, 2}) cudaMemcpy(c, d, k * BYTES, cudaMemcpyHostToHost); // here",
    ),
    "the address of the pointer is copied from": (
        "wrong-output",
        "pointer to `a`. Is there a stray `&`?",
        "float *d = upload(a, n); cudaMemcpy(d, &a, BYTES, H2D); twice<<<2, 256>>>(d, d, n); download(c, d, n);",
    ),
    "allocation without sizeof": (
        "api-error",
        "4 times as much",
        "float *d; cudaMalloc(&d, n);\ncudaMemcpy(d, a, BYTES, H2D); // here\ntwice<<<2, 256>>>(d, c, n);",
    ),
    "no sizeof anywhere": (
        "out-of-bounds",
        "`d` is too small This `cudaMalloc` asks for 300 bytes",
        "float *d; cudaMalloc(&d, n); cudaMemcpy(d, a, n, H2D); twice<<<2, 256>>>(d, d, n);",
    ),
    "copy back without sizeof": (
        "output-not-written",
        "covers 300 of the 1,200 bytes",
        "float *d = upload(a, n); twice<<<2, 256>>>(d, d, n);\ncudaMemcpy(c, d, n, D2H); // here",
    ),
    "a harmless launch that is rejected": ("api-error", "no blocks", "right(a, c, n);\nchatty<<<0, 1>>>(); // here"),
    "a rejected launch, tried again unchecked": (
        "api-error",
        "2,048 threads",
        "right(a, c, n);\nchatty<<<1, 2048>>>(); // here\nchatty<<<1, 1>>>();",
    ),
    "double free": ("api-error", "freed twice", "float *d = upload(a, n); cudaFree(d);\ncudaFree(d); // here"),
    "copy after free": (
        "api-error",
        "after it is freed",
        "float *d = upload(a, n); cudaFree(d);\ncudaMemcpy(c, d, BYTES, D2H); // here",
    ),
    "launch after free": (
        "out-of-bounds",
        "before this launch",
        "float *d = upload(a, n); cudaFree(d); twice<<<2, 256>>>(d, d, n);",
    ),
    "destroyed stream": (
        "api-error",
        "this is no stream",
        "cudaStream_t s; cudaStreamCreate(&s); cudaStreamDestroy(s);\ncudaStreamSynchronize(s); // here",
    ),
    "symbol as an address": ("api-error", "cudaMemcpyToSymbol", "cudaMemcpy(table, a, BYTES, H2D); // here"),
    "leak": ("memory-leak", "`spare` is never freed", "void *spare;\ncudaMalloc(&spare, 4); // here\nright(a, c, n);"),
    "pinned leak": ("memory-leak", "cudaFreeHost", "void *p;\ncudaMallocHost(&p, 4); // here\nright(a, c, n);"),
    "caller's array launched": ("host-pointer-on-device", "`a`", "twice<<<2, 256>>>(a, upload(a, n), n); // here"),
    "local array launched": (
        "host-pointer-on-device",
        "",
        "float h[300]; twice<<<1, 1>>>(upload(a, n), h, n); // here",
    ),
    "vector launched": (
        "host-pointer-on-device",
        "",
        "std::vector<float> h(n); twice<<<1, 1>>>(h.data(), upload(a, n), n); // here",
    ),
    "symbol launched": ("host-pointer-on-device", "in the kernel itself", "same<<<1, 1>>>(table, table); // here"),
    "null launched": ("out-of-bounds", "null pointer", "same<<<1, 1>>>(nullptr, nullptr);"),
    "device pointer read": ("device-pointer-on-host", "`d`", "float *d = upload(a, n);\nc[0] = d[5]; // here"),
    "device pointer in memcpy": ("device-pointer-on-host", "`d`", "memcpy(c, upload(a, n), BYTES); // here"),
    "device pointer given to free": ("device-pointer-on-host", "`d`", "free(upload(a, n)); // here"),
    "garbage brought to the host": (
        "uninitialized-read",
        "`x` is used before it is set",
        "float *d = upload(a, n); unset<<<1, n>>>(d); download(c, d, n);",
    ),
    "pinned result read early": (
        "data-race",
        "cudaStreamSynchronize",
        PINNED + "cudaMemcpyAsync(p, d, BYTES, D2H);\nmemcpy(c, p, BYTES); // here\ncudaDeviceSynchronize();",
    ),
    "the wrong stream is awaited": (
        "data-race",
        "before its data has arrived",
        PINNED + "cudaStream_t s, t; cudaStreamCreate(&s); cudaStreamCreate(&t);\n"
        "cudaMemcpyAsync(p, d, BYTES, D2H, s); cudaStreamSynchronize(t);\nmemcpy(c, p, BYTES); // here",
    ),
    "the event is recorded too soon": (
        "data-race",
        "before its data has arrived",
        PINNED + "cudaEvent_t e; cudaEventCreate(&e); cudaEventRecord(e);\n"
        "cudaMemcpyAsync(p, d, BYTES, D2H); cudaEventSynchronize(e);\nmemcpy(c, p, BYTES); // here",
    ),
    "pinned source reused early": (
        "data-race",
        "changed while it is being copied",
        PINNED + "cudaMemcpyAsync(d, p, BYTES, H2D);\np[7] = 0; // here",
    ),
    "returns with a copy in flight": (
        "wrong-output",
        "returns before its data arrives",
        PINNED + "cudaHostRegister(c, BYTES, 0);\ncudaMemcpyAsync(c, d, BYTES, D2H); // here",
    ),
    "input changed on the host": ("input-modified", "`a[3]`", "right(a, c, n); const_cast<float *>(a)[3] = 0;"),
    "no launch": ("computed-on-host", "launches no kernel", "on_cpu(a, c, n);"),
    "a token launch": (
        "computed-on-host",
        "only 4 bytes",
        "float *d = upload(a, n); twice<<<1, 1>>>(d, d, 1); cudaFree(d); on_cpu(a, c, n);",
    ),
    "a kernel copies the CPU's answer": (
        "computed-on-host",
        "no kernel reads the input",
        "on_cpu(a, c, n); float *d = upload(c, n); same<<<1, n>>>(d, d); download(c, d, n);",
    ),
    "past the caller's array": ("host-crash", "outside `c`", "c[n] = 0; // here"),
    "past a host allocation": ("host-crash", "heap", "float *h = new float[n];\nh[n] = 0; // here"),
    "copy into too small a host allocation": (
        "host-crash",
        "`cudaMemcpy` uses memory from `malloc`",
        "cudaMemcpy(malloc(n), upload(a, n), BYTES, D2H); // here",
    ),
    "host use after free": ("host-crash", "heap", "float *h = new float[n]; delete[] h;\nc[0] = h[0]; // here"),
    "pinned use after free": ("host-crash", "after it is freed", PINNED + "cudaFreeHost(p);\nc[0] = p[0]; // here"),
    "null on the host": ("host-crash", "null pointer", "float *h = nullptr;\nh[3] = 1; // here"),
    "division by zero": ("host-crash", "by zero", "c[0] = n / (n - 300); // here"),
    "assertion": ("host-crash", "assertion", "assert(n % 256 == 0); // here"),
    "exception": ("host-crash", "exception", "std::vector<float>(3).at(n); // here"),
    "recursion": ("host-crash", "stack overflows", "deeper(0);"),
    "huge host allocation": ("host-crash", "512 MiB", "memset(malloc(1 << 30), 0, 1 << 30); // here"),
    "huge device allocation": ("api-error", "512 MiB", "void *d;\ncudaMalloc(&d, 1ull << 36); // here"),
    "allocations without end": ("api-error", "512 MiB", "void *d;\nwhile (!cudaMalloc(&d, 100 << 20)); // here"),
    "endless loop": ("time-limit", "5 seconds", "for (unsigned i = n; i >= 0; i--) c[0] = i; // here"),
    "a million launches": ("time-limit", "5,000", "for (int i = 0; i < 1000000; i++) chatty<<<1, 1>>>(); // here"),
    "calls without end": ("time-limit", "50,000", "while (!cudaDeviceSynchronize()); // here"),
    "copies without end": (
        "time-limit",
        "4,096 MiB",
        "void *d; cudaMalloc(&d, 1 << 24);\nwhile (!cudaMemset(d, 0, 1 << 24)); // here",
    ),
}
LACKING = {
    "cudaDestroyExternalMemory": ("done with `cudaMalloc`", "cudaDestroyExternalMemory(nullptr); // here"),
    "threads": ("one thread", "std::thread([] {}).join(); // here"),
}
OTHERS = {
    "talks": 'printf("before\\n"); chatty<<<1, 1>>>(); fprintf(stderr, "after\\n"); printf("unfinished"); abort();',
    "busy": "for (int i = 0; i < 20; i++) right(a, c, n);",
    "right": "right(a, c, n);",
}
PROGRAMS = Programs({name: each[-1] for name, each in (MISTAKES | LACKING).items()} | OTHERS, DECLARATIONS)


@pytest.fixture(scope="module")
def report_of():
    with PROGRAMS.compiled() as report_of:
        yield report_of


def words_of(finding):
    return f"{finding.title} {finding.message} {finding.hint}"


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] * (MISTAKES[n][0] == "time-limit")) for n in MISTAKES]
)
def test_a_mistake_is_named_first_with_its_line(report_of, name):
    (code, words, _), report = MISTAKES[name], report_of(name)
    first = accusations(report)[0]
    assert (report.verdict, first.code) == ("passed" if code == "memory-leak" else "failed", code), words_of(first)
    assert words in words_of(first)
    assert PROGRAMS.marked(name) in (None, first.line)


@pytest.mark.parametrize("name", LACKING)
def test_what_we_lack_is_named_with_what_to_use_and_is_no_zero(report_of, name):
    report = report_of(name)
    (finding,) = [finding for finding in report.findings if finding.code == "unsupported"]
    assert (report.verdict, report.score, finding.line) == ("needs-review", None, PROGRAMS.marked(name))
    assert name in finding.title
    assert LACKING[name][0] in finding.message


def test_what_follows_from_a_rejected_call_is_folded_under_it(report_of):
    ((root, consequences), *_) = report_of("swapped copy").folded()
    assert (root.code, [each.code for each in consequences]) == ("api-error", ["output-not-written"])


def test_an_early_read_gets_stale_bytes(report_of):
    assert "wrong-output" in [finding.code for finding in report_of("pinned result read early").findings]


def test_host_and_device_output_come_in_order_even_after_a_crash(report_of):
    assert report_of("talks").cases[0].printed == "before\ndevice\nafter\nunfinished"


def test_the_timeline_has_each_allocation_copy_and_launch(report_of):
    assert [(step.call, step.detail) for step in report_of("right").telling_case().timeline] == [
        ("cudaMalloc", "1,200 bytes for `d`"),
        ("cudaMemcpy", "1,200 bytes from `a` to `d`"),
        ("launch", "`twice<<<2, 256>>>`"),
        ("cudaMemcpy", "1,200 bytes from `d` to `c`"),
        ("cudaFree", "`d`"),
    ]
    refused = report_of("double free").telling_case().timeline[-1]
    assert (refused.line, refused.error) == (PROGRAMS.marked("double free"), "cudaErrorInvalidValue")


def test_a_long_timeline_keeps_its_two_ends(report_of):
    timeline = report_of("busy").telling_case().timeline
    assert (len(timeline), timeline[20].detail, timeline[-1].call) == (31, "70 more", "cudaFree")


def test_a_hidden_case_shows_a_student_no_timeline_and_no_output(report_of):
    hidden = report_of("talks").cases[0].model_copy(update={"hidden": True})
    assert hidden.timeline
    assert (hidden.for_student().timeline, hidden.for_student().printed) == ((), "")
