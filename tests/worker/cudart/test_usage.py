"""The counts of host code."""

import pytest

from tests.support.host_code import Programs

pytestmark = pytest.mark.slow

DECLARATIONS = """
const int PART = 60, SIZE = PART * sizeof(float);
struct Pipeline {
    float *c, *p, *d;
    cudaStream_t s[5];
    Pipeline(const float *a, float *c, bool pinned = true) : c(c), p(c)
    {
        if (pinned) cudaMallocHost(&p, 5 * SIZE);
        memcpy(p, a, 5 * SIZE);
        cudaMalloc(&d, 5 * SIZE);
        for (auto &each : s) cudaStreamCreate(&each);
    }
    void up(int k, cudaStream_t in) { cudaMemcpyAsync(d + k * PART, p + k * PART, SIZE, H2D, in); }
    void run(int k, cudaStream_t in) { twice<<<1, 64, 0, in>>>(d + k * PART, d + k * PART, PART); }
    void down(int k, cudaStream_t in) { cudaMemcpyAsync(p + k * PART, d + k * PART, SIZE, D2H, in); }
    void all(int k, cudaStream_t in) { up(k, in); run(k, in); down(k, in); }
    ~Pipeline()
    {
        cudaDeviceSynchronize();
        if (p != c) { memcpy(c, p, 5 * SIZE); cudaFreeHost(p); }
        cudaFree(d);
    }
};
void replay(Pipeline &q, int first, int stop)
{
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(q.s[0], cudaStreamCaptureModeGlobal);
    for (int k = first; k < stop; ++k) q.all(k, q.s[0]);
    cudaStreamEndCapture(q.s[0], &graph);
    cudaGraphInstantiate(&ready, graph);
    cudaGraphLaunch(ready, q.s[0]);
}
"""
EACH = "for (int k = 0; k < 5; ++k)"
START = "Pipeline q(a, c);"
FULL = {"time_to_serial": 47}  # Seven steps of the fifteen.
SERIAL = {"time_to_serial": 100}
EXPECTED = {
    "plain": ("right(a, c, n);", {"bytes_copied": 2400, "work_outside_graphs": 100} | SERIAL),
    "depth first": (f"{START} {EACH} q.all(k, q.s[k]);", FULL),
    "breadth first": (f"{START} {EACH} q.up(k, q.s[k]); {EACH} q.run(k, q.s[k]); {EACH} q.down(k, q.s[k]);", FULL),
    "a stream for each kind": (
        f"""{START} cudaEvent_t e; cudaEventCreate(&e);
        {EACH} {{
            q.up(k, q.s[0]); cudaEventRecord(e, q.s[0]); cudaStreamWaitEvent(q.s[1], e);
            q.run(k, q.s[1]); cudaEventRecord(e, q.s[1]); cudaStreamWaitEvent(q.s[2], e);
            q.down(k, q.s[2]);
        }}""",
        FULL,
    ),
    "two streams": (f"{START} {EACH} q.all(k, q.s[k % 2]);", {"time_to_serial": 60}),
    "one stream": (f"{START} {EACH} q.all(k, q.s[0]);", SERIAL),
    "waits for each": (f"{START} {EACH} {{ q.all(k, q.s[k]); cudaStreamSynchronize(q.s[k]); }}", SERIAL),
    "kernels in stream 0": (
        f"{START} {EACH} {{ q.up(k, q.s[k]); q.run(k, 0); q.down(k, q.s[k]); }}",
        {"time_to_serial": 73},
    ),
    "not pinned": (f"Pipeline q(a, c, false); {EACH} q.all(k, q.s[k]);", SERIAL),
    "managed": (
        """float *m; cudaMallocManaged(&m, BYTES); cudaMemcpy(m, a, BYTES, cudaMemcpyDefault);
        twice<<<2, 256>>>(m, m, n); cudaDeviceSynchronize(); memcpy(c, m, BYTES); cudaFree(m);""",
        {"bytes_copied": 0},
    ),
    "zero-copy": (f"{START} twice<<<2, 256>>>(q.p, q.p, n);", {"bytes_copied": 1200}),
    "one graph": (f"{START} replay(q, 0, 5);", {"work_outside_graphs": 0, "graph_instantiations": 1}),
    "two graphs for two chunks": (
        f"{START} replay(q, 0, 1); replay(q, 1, 2); for (int k = 2; k < 5; ++k) q.all(k, q.s[0]);",
        {"work_outside_graphs": 60, "graph_instantiations": 2},
    ),
}
PROGRAMS = Programs({name: body for name, (body, _) in EXPECTED.items()}, DECLARATIONS)


@pytest.fixture(scope="module")
def report_on():
    with PROGRAMS.compiled() as report:
        yield report


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", EXPECTED)
def test_host_code_is_counted(report_on, name):
    report, expected = report_on(name), EXPECTED[name][1]
    assert report.verdict == "passed"
    assert report.profile.host.model_dump(include=set(expected)) == expected
