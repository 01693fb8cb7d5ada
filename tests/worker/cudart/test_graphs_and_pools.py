"""Graph memory, conditional nodes, pools, constant and pinned memory, and what a race leaves in the report."""

import pytest

from tests.support.corpus import accusations
from tests.support.host_code import Programs
from tests.support.programs import report_on
from tests.worker.cudart import test_overlap

pytestmark = pytest.mark.slow

DECLARATIONS = (
    test_overlap.DECLARATIONS
    + """
__constant__ float factors[2];
__global__ void by_factor(float *x, int which) { x[threadIdx.x] *= factors[which]; }
__global__ void halve_until(float *x, int *left, cudaGraphConditionalHandle again)
{
    x[threadIdx.x] /= 2;
    if (!threadIdx.x) cudaGraphSetConditional(again, --*left);
}
__global__ void choose(cudaGraphConditionalHandle which, int value) { cudaGraphSetConditional(which, value); }
__global__ void take(void **held, size_t size) { *held = malloc(size); }
__global__ void far(float *x, int at) { x[at] = 1; }
cudaGraph_t *conditional(cudaGraph_t graph, cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type,
                         int size, cudaGraphNode_t *after = nullptr)
{
    cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
    parameters.conditional = {handle, type, (unsigned)size};
    cudaGraphNode_t added;
    cudaGraphAddNode(&added, graph, after, !!after, &parameters);
    return parameters.conditional.phGraph_out;
}
void switched(float *d, bool has_edge)
{
    cudaGraph_t graph;
    cudaGraphConditionalHandle which;
    cudaGraphCreate(&graph, 0);
    cudaGraphConditionalHandleCreate(&which, graph);
    int value = 1;
    void *arguments[] = {&which, &value};
    cudaKernelNodeParams kernel = {(void *)choose, dim3(1), dim3(1), 0, arguments};
    cudaGraphNode_t chooser;
    cudaGraphAddKernelNode(&chooser, graph, nullptr, 0, &kernel);
    cudaGraph_t *bodies = conditional(graph, which, cudaGraphCondTypeSwitch, 3, has_edge ? &chooser : nullptr);
    node(bodies[0], d, 0), node(bodies[1], d, 0), node(bodies[1], d, 1), node(bodies[2], d, 1);
    launch(graph);
}
cudaGraphExec_t ended(cudaStream_t s)
{
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamEndCapture(s, &graph), cudaGraphInstantiate(&ready, graph), cudaGraphDestroy(graph);
    return ready;
}
cudaStream_t capturing() { cudaStream_t s = made(); cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal); return s; }
float *pinned(const float *a, int n, int times = 1)
{
    float *p;
    cudaMallocHost(&p, times * BYTES);
    memcpy(p, a, BYTES);
    return p;
}
"""
)
RIGHT = {
    "a while node runs until its kernel says so": """
        float *d = upload(a, n);
        int *left, three = 3;
        cudaMalloc(&left, 4), cudaMemcpy(left, &three, 4, H2D);
        cudaGraph_t graph;
        cudaGraphConditionalHandle again;
        cudaGraphCreate(&graph, 0);
        cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault);
        cudaStream_t s = made();
        cudaGraph_t body = *conditional(graph, again, cudaGraphCondTypeWhile, 1);
        cudaStreamBeginCaptureToGraph(s, body, 0, 0, 0, cudaStreamCaptureModeGlobal);
        halve_until<<<1, n, 0, s>>>(d, left, again);
        cudaStreamEndCapture(s, nullptr);
        launch(graph);
        download(c, d, n), cudaFree(left);
        for (int i = 0; i < n; i++) c[i] *= 16;""",
    "a switch node runs one body": "float *d = upload(a, n); switched(d, true); download(c, d, n);",
    "a graph has scratch memory of its own": """
        float *d = upload(a, n), *scratch;
        cudaStream_t s = capturing();
        cudaMallocAsync(&scratch, BYTES, s);
        twice<<<2, 256, 0, s>>>(d, scratch, n);
        cudaMemcpyAsync(d, scratch, BYTES, cudaMemcpyDeviceToDevice, s);
        cudaFreeAsync(scratch, s);
        cudaGraphExec_t ready = ended(s);
        cudaGraphLaunch(ready, s), cudaGraphLaunch(ready, made());
        download(c, d, n), cudaGraphExecDestroy(ready);
        for (int i = 0; i < n; i++) c[i] /= 2;""",
    "each stream has its own constant": """
        float *d = upload(a, n), two = 2;
        for (int k = 0; k < 2; k++) {
            cudaStream_t s = made();
            cudaMemcpyToSymbolAsync(factors, &two, 4, 4 * k, H2D, s);
            by_factor<<<1, 150, 0, s>>>(d + 150 * k, k);
        }
        download(c, d, n);""",
    "the host fills one half of pinned memory while the other is in flight": """
        float *p = pinned(a, n, 64), *d;
        cudaMalloc(&d, BYTES);
        twice<<<2, 256>>>(p, d, n);
        for (int i = n; i < 64 * n; i++) p[i] = 0;
        download(c, d, n), cudaFreeHost(p);""",
    "prefetch and advice have their older forms": """
        float *m = managed(a, n);
        cudaMemAdvise(m, BYTES, cudaMemAdviseSetPreferredLocation, 0);
        cudaMemPrefetchAsync(m, BYTES, 0);
        twice<<<2, 256>>>(m, m, n);
        cudaMemPrefetchAsync(m, BYTES, cudaCpuDeviceId, 0);
        finish(c, m, n);""",
    "the device's heap is as large as was asked": """
        void **held, *got;
        cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20);
        cudaMalloc(&held, 8);
        take<<<1, 1>>>(held, 33 << 20);
        cudaMemcpy(&got, held, 8, D2H), cudaFree(held);
        if (got) right(a, c, n);""",
}
WRONG = {
    "a conditional node does not wait for its condition": (
        "stream-race",
        "the conditional node reads byte 0 of `which`",
        "float *d = upload(a, n); switched(d, false); download(c, d, n);",
    ),
    "a graph's memory is used after the graph has freed it": (
        "out-of-bounds",
        "`scratch` is used while it is not allocated",
        """float *d = upload(a, n), *scratch;
        cudaStream_t s = capturing();
        cudaMallocAsync(&scratch, BYTES, s);
        twice<<<2, 256, 0, s>>>(d, scratch, n);
        cudaFreeAsync(scratch, s);
        cudaGraphLaunch(ended(s), s);
        cudaMemcpy(c, scratch, BYTES, D2H); // here""",
    ),
    "a graph counts on what its last launch left in its memory": (
        "uninitialized-read",
        "scratch",
        """float *d = upload(a, n), *scratch;
        cudaStream_t s = capturing();
        cudaMallocAsync(&scratch, BYTES, s);
        cudaGraphExec_t ready = ended(s);
        cudaGraphLaunch(ready, s), cudaMemcpyAsync(scratch, a, BYTES, H2D, s), cudaFreeAsync(scratch, s);
        cudaGraphLaunch(ready, s);
        twice<<<2, 256, 0, s>>>(scratch, d, n);
        download(c, d, n);""",
    ),
    "a graph's copy to ordinary memory lacks its edge": (
        "stream-race",
        "Add an edge",
        """float *d = upload(a, n);
        cudaGraph_t graph;
        cudaGraphNode_t back;
        cudaGraphCreate(&graph, 0);
        cudaGraphAddMemcpyNode1D(&back, graph, nullptr, 0, c, d, BYTES, D2H);
        node(graph, d, 0);
        launch(graph);
        finish(c, d, n);""",
    ),
    "another stream does not wait for an allocation": (
        "stream-race",
        "The allocation",
        """float *d;
        cudaMallocAsync(&d, BYTES, made());
        cudaMemcpyAsync(d, a, BYTES, H2D, made()); // here
        right(a, c, n);""",
    ),
    "two streams share a constant": (
        "stream-race",
        "`factors`",
        """float *d = upload(a, n), two = 2;
        cudaMemcpyToSymbol(factors, &two, 4);
        by_factor<<<1, n, 0, made()>>>(d, 0);
        cudaMemcpyToSymbolAsync(factors, &two, 4, 0, H2D, made()); // here
        download(c, d, n);""",
    ),
    "the host overwrites pinned memory that a kernel reads": (
        "data-race",
        "a kernel may be reading it",
        """float *p = pinned(a, n), *d = upload(a, n);
        twice<<<2, 256>>>(p, d, n);
        p[5] = 0; // here
        download(c, d, n);""",
    ),
    "two streams write the same pinned memory": (
        "stream-race",
        "byte 8 of",
        """float *p = pinned(a, n);
        far<<<1, 1, 0, made()>>>(p, 2);
        far<<<1, 1, 0, made()>>>(p, 2); // here
        right(a, c, n);""",
    ),
    "the host's second touch of pinned memory is too early": (
        "data-race",
        "before its data has arrived",
        """float *p = pinned(a, n, 64), *d = upload(a, n);
        cudaMemcpyAsync(p + 32 * n, d, BYTES, D2H);
        c[0] = p[0];
        c[1] = p[32 * n]; // here
        right(a, c, n);""",
    ),
    "a launch in a capture names no stream": (
        "api-error",
        "the default stream is used during a capture",
        """float *d = upload(a, n);
        cudaStream_t s = capturing();
        twice<<<2, 256>>>(d, d, n); // here
        cudaGraph_t graph;
        cudaStreamEndCapture(s, &graph);
        download(c, d, n);""",
    ),
    "a race lies far back among many launches": (
        "stream-race",
        "byte 160000 of",
        """float *d;
        cudaMalloc(&d, 1 << 20);
        cudaStream_t s = made(), t = made();
        for (int k = 0; k < 100; k++) far<<<1, 1, 0, k % 2 ? s : t>>>(d, 1000 * k);
        far<<<1, 1, 0, s>>>(d, 40000); // here
        for (int k = 0; k < 20; k++) far<<<1, 1, 0, s>>>(d, 1);
        right(a, c, n);""",
    ),
}
POLLING = """float *p = pinned(a, n);
    poll<<<1, 1>>>(p); // here
    p[0] = 0;
    right(a, c, n);"""
UNSET = """bool *failed;
    cudaMallocManaged(&failed, 1);
    c[0] = *failed; // here
    cudaFree(failed), right(a, c, n);"""
PROGRAMS = Programs(RIGHT | {name: each[-1] for name, each in WRONG.items()} | {"unset": UNSET}, DECLARATIONS)


@pytest.fixture(scope="module")
def report_of():
    with PROGRAMS.compiled() as report_of:
        yield report_of


@pytest.mark.parametrize("name", RIGHT)
def test_right_code_is_not_accused(report_of, name):
    report = report_of(name)
    assert accusations(report) == []
    assert report.verdict == "passed"


@pytest.mark.parametrize("name", WRONG)
def test_a_mistake_is_named_first_with_its_line(report_of, name):
    (code, words, _), report = WRONG[name], report_of(name)
    first = accusations(report)[0]
    assert (report.verdict, first.code) == ("failed", code)
    assert words in f"{first.title} {first.message} {first.hint}"
    assert PROGRAMS.marked(name) in (None, first.line)


def test_the_host_is_warned_of_managed_memory_that_nobody_has_written(report_of):
    report = report_of("unset")
    (finding,) = accusations(report)
    assert (report.verdict, finding.code, finding.severity) == ("passed", "uninitialized-read", "warning")
    assert finding.line == PROGRAMS.marked("unset")


def test_the_timeline_keeps_both_sides_of_a_race(report_of):
    report = report_of("a race lies far back among many launches")
    steps = {step.number: step for step in report.telling_case().timeline}
    earlier, later = accusations(report)[0].operations
    assert (earlier.what, earlier.does, earlier.stream, later.stream) == ("`far`", "write", "stream 2", "stream 1")
    assert (steps[earlier.step].stream, steps[earlier.step].line) == ("stream 2", earlier.line)
    assert steps[later.step].line == later.line == earlier.line + 1
    assert [step.detail for step in report.telling_case().timeline if not step.call] == [
        "21 more",
        "59 more",
        "15 more",
    ]


@pytest.mark.exhaustive
def test_a_kernel_that_waits_for_the_host_is_left_to_staff():
    programs = Programs({"polls": POLLING}, DECLARATIONS + "__global__ void poll(volatile float *x) { while (*x); }")
    with programs.compiled() as report_of:
        report = report_of("polls")
    assert report.verdict == "needs-review"
    assert [(each.code, each.line) for each in report.findings if each.line] == [
        ("unsupported", programs.marked("polls"))
    ]


@pytest.mark.exhaustive
def test_a_graph_is_drawn_into_a_file(tmp_path):
    source = """__global__ void idle() {}
        int main() {
            cudaGraph_t graph;
            cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
            for (int k : {1, 2}) idle<<<k, 1, 0, cudaStreamPerThread>>>();
            cudaStreamEndCapture(cudaStreamPerThread, &graph);
            return cudaGraphDebugDotPrint(graph, "graph.dot", 0);
        }"""
    assert report_on(tmp_path, f"#include <initializer_list>\n{source}")["verdict"] == "passed"
    assert (tmp_path / "graph.dot").read_text().splitlines()[1:] == [
        '  0 [label="kernel\\nidle<<<1, 1>>>"];',
        '  1 [label="kernel\\nidle<<<2, 1>>>"];',
        "  0 -> 1;",
        "}",
    ]


@pytest.mark.exhaustive
def test_the_padding_of_a_result_that_thrust_fetches_draws_no_warning(tmp_path):
    source = """#include <thrust/device_vector.h>
        #include <thrust/extrema.h>
        int main() {
            thrust::device_vector<int> values(100, 7);
            return *thrust::max_element(values.begin(), values.end()) - 7;
        }"""
    report = report_on(tmp_path, source)
    assert (report["verdict"], report["findings"]) == ("passed", [])
