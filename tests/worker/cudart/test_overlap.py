"""Streams, managed memory and graphs: a mistake is named first on the line marked `here`, and right code passes."""

import pytest

from tests.support.corpus import accusations
from tests.support.host_code import Programs

DECLARATIONS = """
#include <cooperative_groups.h>
#include <pthread.h>
struct Link { float *values; Link *next; };
__managed__ int factor = 2;
__global__ void strided(float *x, int first, int n) { for (int i = first + 2 * threadIdx.x; i < n; i += 64) x[i] *= 2; }
__global__ void count(int *total) { atomicAdd(total, 1); }
__global__ void scale(float *x) { x[threadIdx.x] *= factor; }
__global__ void follow(Link *link) { link->next->values[threadIdx.x] *= 2; }
__global__ void mirror(float *x, float *y, bool waits)
{
    int i = blockIdx.x * 100 + threadIdx.x;
    y[i] = x[i];
    if (waits) cooperative_groups::this_grid().sync();
    x[299 - i] += y[299 - i];
}
cudaStream_t made(unsigned flags = 0) { cudaStream_t stream; cudaStreamCreateWithFlags(&stream, flags); return stream; }
void join(cudaStream_t waiter, cudaStream_t other)
{
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, other);
    cudaStreamWaitEvent(waiter, event);
}
float *managed(const float *a, int n) { float *m; cudaMallocManaged(&m, BYTES); memcpy(m, a, BYTES); return m; }
void finish(float *c, float *d, int n) { cudaDeviceSynchronize(); download(c, d, n); }
void launch(cudaGraph_t graph) { cudaGraphExec_t it; cudaGraphInstantiate(&it, graph); cudaGraphLaunch(it, 0); }
cudaGraphNode_t node(cudaGraph_t graph, float *d, int first, cudaGraphNode_t *after = nullptr)
{
    int n = 300;
    void *arguments[] = {&d, &first, &n};
    cudaKernelNodeParams kernel = {(void *)strided, dim3(1), dim3(32), 0, arguments};
    cudaGraphNode_t added;
    cudaGraphAddKernelNode(&added, graph, after, !!after, &kernel);
    return added;
}
"""
RIGHT = {
    "two streams write alternate elements": """
        float *d = upload(a, n);
        strided<<<1, 32, 0, made()>>>(d, 0, n);
        strided<<<1, 32, 0, made()>>>(d, 1, n);
        download(c, d, n);""",
    "an event joins two streams": """
        float *d = upload(a, n);
        cudaStream_t s = made(cudaStreamNonBlocking), t = made(cudaStreamNonBlocking);
        twice<<<2, 256, 0, s>>>(d, d, n);
        join(t, s);
        cudaMemcpyAsync(c, d, BYTES, D2H, t);
        cudaFree(d);""",
    "the default stream orders two blocking ones": """
        float *d = upload(a, n), *e = upload(a, n);
        twice<<<2, 256, 0, made()>>>(d, e, n);
        cudaMemsetAsync(d, 0, 4);
        cudaMemcpyAsync(d, e, BYTES, cudaMemcpyDeviceToDevice, made());
        download(c, d, n);
        cudaFree(e);""",
    "two streams add atomically": """
        int *total;
        cudaMalloc(&total, 4);
        cudaMemset(total, 0, 4);
        for (int k = 0; k < 2; k++) count<<<1, 1, 0, made()>>>(total);
        cudaFree(total);
        right(a, c, n);""",
    "a query is asked until it says yes": """
        float *m = managed(a, n);
        twice<<<2, 256>>>(m, m, n);
        int asked = 1;
        while (cudaStreamQuery(0) == cudaErrorNotReady) asked++;
        if (asked > 1 && !cudaGetLastError()) memcpy(c, m, BYTES);
        cudaFree(m);""",
    "managed memory holds pointers": """
        Link *links;
        cudaMallocManaged(&links, 2 * sizeof(Link));
        links[0].next = links + 1;
        cudaMallocManaged(&links[1].values, BYTES);
        cudaMemcpy(links[1].values, a, BYTES, H2D);
        follow<<<1, n>>>(links);
        cudaDeviceSynchronize();
        memcpy(c, links[1].values, BYTES);
        cudaFree(links[1].values);
        cudaFree(links);""",
    "the host works on the other half of managed memory": """
        float *m = managed(a, n);
        twice<<<1, 150>>>(m, m, 150);
        for (int i = 150; i < n; i++) m[i] *= 2;
        finish(c, m, n);""",
    "a managed variable starts with its value, and takes another": """
        float *d = upload(a, n);
        factor += 2;
        scale<<<1, n>>>(d);
        finish(c, d, n);
        for (int i = 0; i < n; i++) c[i] /= factor / 2;""",
    "a host function sees what came before it": """
        static float *m, *out;
        m = managed(a, n), out = c;
        cudaStream_t s = made();
        twice<<<2, 256, 0, s>>>(m, m, n);
        cudaLaunchHostFunc(s, [](void *) { memcpy(out, m, 1200); }, nullptr);
        cudaFree(m);""",
    "a host function waits for the caller's lock": """
        static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        float *d = upload(a, n);
        pthread_mutex_lock(&lock);
        cudaLaunchHostFunc(0, [](void *) { pthread_mutex_lock(&lock), pthread_mutex_unlock(&lock); }, nullptr);
        twice<<<2, 256>>>(d, d, n);
        pthread_mutex_unlock(&lock);
        download(c, d, n);""",
    "the caller's buffer is registered": """
        float *d = upload(a, n);
        cudaHostRegister(c, BYTES, 0);
        twice<<<2, 256>>>(d, d, n);
        cudaMemcpyAsync(c, d, BYTES, D2H);
        cudaFree(d);""",
    "too much memory is asked for, and then less": """
        float *room;
        if (cudaMalloc(&room, 1 << 30) != cudaSuccess)
            cudaMalloc(&room, BYTES);
        cudaFree(room);
        right(a, c, n);""",
    "managed memory is padded": """
        float *m;
        cudaMallocManaged(&m, 2 * BYTES);
        for (int i = 0; i < n; i++) m[i] = a[i];
        twice<<<2, 256>>>(m, m, n);
        cudaDeviceSynchronize();
        memcpy(c, m, BYTES);
        cudaFree(m);""",
    "a capture runs nothing until its graph is launched": """
        float *d = upload(a, n);
        cudaStream_t s = made(), t = made();
        cudaGraph_t graph;
        cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
        join(t, s);
        strided<<<1, 32, 0, s>>>(d, 0, n);
        strided<<<1, 32, 0, t>>>(d, 1, n);
        join(s, t);
        cudaStreamEndCapture(s, &graph);
        launch(graph);
        download(c, d, n);""",
    "a graph is updated between two launches": """
        float *d = upload(a, n);
        cudaGraph_t even, odd;
        cudaGraphCreate(&even, 0), cudaGraphCreate(&odd, 0);
        node(even, d, 0), node(odd, d, 1);
        cudaGraphExec_t ready;
        cudaGraphExecUpdateResultInfo result;
        cudaGraphInstantiate(&ready, even);
        cudaGraphLaunch(ready, 0);
        cudaGraphExecUpdate(ready, odd, &result);
        cudaGraphLaunch(ready, 0);
        download(c, d, n);""",
    "a grid barrier orders the blocks": """
        float *d = upload(a, n), *e = upload(a, n);
        bool waits = true;
        void *arguments[] = {&d, &e, &waits};
        cudaLaunchCooperativeKernel((void *)mirror, 3, 100, arguments);
        download(c, d, n);
        cudaFree(e);""",
}
WRONG = {
    "two streams write the same elements": (
        "stream-race",
        "another stream from that line",
        """float *d = upload(a, n);
        strided<<<1, 32, 0, made()>>>(d, 0, n);
        strided<<<1, 32, 0, made()>>>(d, 298, n); // here
        download(c, d, n);""",
    ),
    "a blocking copy does not wait for a non-blocking stream": (
        "stream-race",
        "do not wait for each other",
        """float *d = upload(a, n);
        twice<<<2, 256, 0, made(cudaStreamNonBlocking)>>>(d, d, n);
        cudaMemcpy(c, d, BYTES, D2H); // here
        cudaFree(d);""",
    ),
    "the event is recorded too early": (
        "stream-race",
        "byte 0 of `d`",
        """float *d = upload(a, n);
        cudaStream_t s = made(), t = made();
        join(t, s);
        twice<<<2, 256, 0, s>>>(d, d, n);
        cudaMemcpyAsync(c, d, BYTES, D2H, t); // here
        cudaFree(d);""",
    ),
    "memory is freed in another stream": (
        "stream-race",
        "cudaFreeAsync",
        """float *d = upload(a, n);
        twice<<<2, 256, 0, made()>>>(d, d, n);
        cudaFreeAsync(d, made()); // here
        right(a, c, n);""",
    ),
    "the host reads managed memory without waiting": (
        "stream-race",
        "The host reads byte 28",
        """float *m = managed(a, n);
        twice<<<2, 256>>>(m, m, n);
        c[7] = m[7]; // here
        finish(c, m, n);""",
    ),
    "the host overwrites a kernel's managed input": (
        "stream-race",
        "The host writes",
        """float *m = managed(a, n), *d = upload(a, n);
        twice<<<2, 256>>>(m, d, n);
        m[0] = 0; // here
        finish(c, d, n);
        cudaFree(m);""",
    ),
    "one query is taken for a wait": (
        "stream-race",
        "Nothing has made the host wait",
        """float *m = managed(a, n);
        twice<<<2, 256>>>(m, m, n);
        cudaStreamQuery(0);
        c[0] = m[0]; // here
        finish(c, m, n);""",
    ),
    "freeing stream-ordered memory is taken for a wait": (
        "stream-race",
        "Nothing has made the host wait",
        """float *m = managed(a, n), *spare;
        cudaMallocAsync(&spare, 4, 0);
        twice<<<2, 256>>>(m, m, n);
        cudaFree(spare);
        c[0] = m[0]; // here
        finish(c, m, n);""",
    ),
    "a kernel reads managed memory that nobody has written": (
        "uninitialized-read",
        "`m[0]` is read before",
        """float *m;
        cudaMallocManaged(&m, BYTES);
        float *d = upload(a, n);
        twice<<<2, 256>>>(m, d, n);
        download(c, d, n);
        cudaFree(m);""",
    ),
    "a kernel reads managed memory that is half filled": (
        "uninitialized-read",
        "`m[150]` is read before",
        """float *m;
        cudaMallocManaged(&m, BYTES);
        memcpy(m, a, BYTES / 2);
        float *d = upload(a, n);
        twice<<<2, 256>>>(m, d, n);
        download(c, d, n);
        cudaFree(m);""",
    ),
    "the host reads registered memory without waiting": (
        "data-race",
        "`c` is used before its data has arrived",
        """float *d = upload(a, n);
        cudaHostRegister(c, BYTES, 0);
        twice<<<2, 256>>>(d, d, n);
        cudaMemcpyAsync(c, d, BYTES, D2H);
        printf("%g", c[7]); // here
        cudaFree(d);""",
    ),
    "it gives up for want of memory": (
        "api-error",
        "out of memory",
        """float *room;
        if (cudaMalloc(&room, 1 << 30) != cudaSuccess) return; // here
        right(a, c, n);""",
    ),
    "a graph lacks an edge": (
        "stream-race",
        "Add an edge",
        """float *d = upload(a, n);
        cudaGraph_t graph;
        cudaGraphCreate(&graph, 0);
        cudaGraphNode_t first = node(graph, d, 0);
        node(graph, d, 1, &first);
        node(graph, d, 1);
        launch(graph);
        download(c, d, n);""",
    ),
    "a stream never joins its capture again": (
        "api-error",
        "cudaErrorStreamCaptureUnjoined",
        """float *d = upload(a, n);
        cudaStream_t s = made(), t = made();
        cudaGraph_t graph;
        cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
        join(t, s);
        twice<<<2, 256, 0, t>>>(d, d, n);
        cudaStreamEndCapture(s, &graph); // here
        download(c, d, n);""",
    ),
    "a cooperative grid is too large": (
        "api-error",
        "64 of them fit",
        """float *d = upload(a, n);
        bool waits = true;
        void *arguments[] = {&d, &d, &waits};
        cudaLaunchCooperativeKernel((void *)mirror, 65, 100, arguments); // here
        download(c, d, n);""",
    ),
    "a cooperative kernel lacks its grid barrier": (
        "data-race",
        "block",
        """float *d = upload(a, n), *e = upload(a, n);
        bool waits = false;
        void *arguments[] = {&d, &e, &waits};
        cudaLaunchCooperativeKernel((void *)mirror, 3, 100, arguments);
        download(c, d, n);
        cudaFree(e);""",
    ),
}
UNTIMELY = """cudaEvent_t start, stop;
    float *d = upload(a, n), ms;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    cudaEventRecord(start);
    twice<<<2, 256>>>(d, d, n);
    cudaEventRecord(stop);
    printf("%s", cudaGetErrorName(cudaEventElapsedTime(&ms, start, stop))); // here
    download(c, d, n);"""
PROGRAMS = Programs(RIGHT | {name: each[-1] for name, each in WRONG.items()} | {"untimely": UNTIMELY}, DECLARATIONS)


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


def test_events_give_no_time_before_a_wait_and_that_is_only_a_warning(report_of):
    report = report_of("untimely")
    (finding,) = accusations(report)
    assert (report.verdict, report.cases[0].printed) == ("passed", "cudaErrorNotReady")
    assert (finding.severity, finding.line) == ("warning", PROGRAMS.marked("untimely"))
