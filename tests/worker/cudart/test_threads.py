"""Whole programs with several host threads. A wait counts for another thread only once something orders the two."""

import pytest

from tests.support.programs import accusations, report_on

pytestmark = pytest.mark.slow

PRELUDE = """#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <omp.h>
#include <semaphore.h>
#include <thread>
#include <unistd.h>
#include <vector>
const int N = 1 << 18;
int *x, *y, ends[2];
cudaStream_t s, t;
std::mutex lock;
std::condition_variable changed;
bool is_done;
__global__ void fill(int *to, int n) { for (int i = threadIdx.x; i < n; i += blockDim.x) to[i] = i; }
__global__ void copy(int *to, const int *from) { *to = *from; }
__global__ void count(int *total) { atomicAdd_system(total, 1); }
__global__ void lift(int *most, int to) {
    for (int seen = *most, expected = ~seen; seen != expected;)
        expected = seen, seen = atomicCAS_system(most, expected, max(expected, to));
}
__global__ void lift_and_copy(int *most, int *to) { atomicCAS(most + 1, 0, 1), *to = most[0] + most[1]; }
void produce() { fill<<<1, 32, 0, s>>>(x, 32); cudaStreamSynchronize(s); }
void consume() { copy<<<1, 1, 0, t>>>(y, x + 7); cudaStreamSynchronize(t); printf("%d", *y); }
void tell(void *) { std::lock_guard<std::mutex> held(lock); is_done = true; changed.notify_all(); }
void hear() { std::unique_lock<std::mutex> held(lock); changed.wait(held, [] { return is_done; }); }
// A pipe fixes which thread goes first, and is no synchronisation of memory.
void go() { write(ends[1], "", 1); }
void wait_for_go() { char byte; read(ends[0], &byte, 1); }
"""
RIGHT = {
    "join": ("std::thread(produce).join(); consume();", "7"),
    "start": ("std::thread idle(wait_for_go); produce(); std::thread(consume).join(); go(); idle.join();", "7"),
    "condition": (
        "std::thread other([] { produce(); tell(0); wait_for_go(); }); hear(); consume(); go(); other.join();",
        "7",
    ),
    "semaphore": (
        """static sem_t ready; sem_init(&ready, 0, 0);
        std::thread other([] { sem_wait(&ready); consume(); }); produce(); sem_post(&ready); other.join();""",
        "7",
    ),
    "openmp": (
        """
        #pragma omp parallel num_threads(3)
        {
            if (omp_get_thread_num() == 1) produce();
            #pragma omp barrier
            if (omp_get_thread_num() == 2) consume();
        }
        #pragma omp parallel for schedule(dynamic) num_threads(3)
        for (int i = 0; i < 3; i++) if (i == 2) produce();
        consume();""",
        "77",
    ),
    "host function": ('fill<<<1, 32, 0, s>>>(x, 32); cudaLaunchHostFunc(s, tell, 0); hear(); printf("%d", x[9]);', "9"),
    "query": (
        """std::thread other([] { wait_for_go(); if (cudaStreamQuery(s) == cudaSuccess) consume(); });
        produce(); go(); other.join();""",
        "7",
    ),
    "all read what a kernel wrote": (
        """int wrong = 0;
        for (int round = 0; round < 5; round++) {
            memset(x, 0, 4 * N);
            fill<<<1, 256>>>(x, N); cudaDeviceSynchronize();
            #pragma omp parallel for num_threads(4) reduction(+ : wrong)
            for (int i = N - 1; i >= 0; i--) wrong += x[i] != i;
        }
        printf("%d", wrong);""",
        "0",
    ),
    "one writes while another launches": (
        """memset(x, 0, 4 * N);
        std::thread other([] { for (int k = 0; k < 40; k++) for (int i = 0; i < N; i++) x[i]++; });
        for (int k = 0; k < 30; k++) fill<<<1, 1, 0, s>>>(y, 1);
        other.join();
        int wrong = 0;
        for (int i = 0; i < N; i++) wrong += x[i] != 40;
        printf("%d", wrong);""",
        "0",
    ),
}
WRONG = {
    "the wait is another thread's": (
        "std::thread other([] { produce(); go(); }); wait_for_go(); consume(); other.join();",
        "Another host thread has waited",
    ),
    "the host reads after another thread's wait": (
        'std::thread other([] { produce(); go(); }); wait_for_go(); printf("%d", x[1]); other.join();',
        "Another host thread has waited",
    ),
    "the lock is released before the wait": (
        "std::thread other([] { tell(0); produce(); go(); }); hear(); wait_for_go(); consume(); other.join();",
        "Another host thread has waited",
    ),
    "a host function is taken for a wait": (
        'fill<<<1, 32, 0, s>>>(x, 32); cudaLaunchHostFunc(s, tell, 0); printf("%d", x[9]);',
        "Nothing has made the host wait",
    ),
    "a join does not wait for the thread's stream": (
        """std::thread([] { fill<<<1, 32, 0, cudaStreamPerThread>>>(x, 32); }).join();
        std::thread([] { copy<<<1, 1, 0, cudaStreamPerThread>>>(y, x); }).join();""",
        "a thread's own default stream",
    ),
    "a swapping kernel reads another word": (
        "x[0] = x[1] = 0; count<<<1, 1, 0, s>>>(x); lift_and_copy<<<1, 1, 0, t>>>(x, y);",
        "`lift_and_copy` reads",
    ),
}
WITH_FLAGS = {
    "atomic": (
        """static std::atomic<bool> ready;
        std::thread other([] { while (!ready) std::this_thread::yield(); consume(); });
        produce(); ready = true; other.join();""",
        "7",
    ),
    "future": ("auto done = std::async(std::launch::async, produce); done.wait(); consume();", "7"),
    "the host spins on a managed flag": (
        """*y = 0; fill<<<1, 32>>>(x, 32); count<<<1, 1>>>(y);
        while (!*(volatile int *)y) {}
        printf("%d", x[3]);""",
        "3",
    ),
    "the host spins on a pinned flag": (
        """int *flag; cudaMallocHost(&flag, 4); *flag = 0; count<<<1, 1>>>(flag);
        while (*(volatile int *)flag != 1)
            std::this_thread::yield();
        printf("%d", *flag);""",
        "1",
    ),
    "host and device count together": (
        """*y = 0; count<<<1, 32>>>(y); __sync_fetch_and_add(y, 100); cudaDeviceSynchronize(); printf("%d", *y);""",
        "132",
    ),
    "the host seeds a compare-and-swap": (
        """*y = 0; count<<<1, 32>>>(y);
        int seen = *y, expected;
        do {
            expected = seen;
            seen = __sync_val_compare_and_swap(y, expected, expected + 100);
        } while (seen != expected);
        cudaDeviceSynchronize(); printf("%d", *y);""",
        "132",
    ),
    "two streams and the host swap": (
        """*y = 0; lift<<<1, 32, 0, s>>>(y, 5); lift<<<1, 32, 0, t>>>(y, 3);
        __sync_val_compare_and_swap(y, 0, 1);
        cudaDeviceSynchronize(); printf("%d", *y);""",
        "5",
    ),
    "atomic loads and stores": (
        """*y = 0; count<<<1, 32>>>(y);
        bool is_within = __atomic_load_n(y, __ATOMIC_RELAXED) <= 32;
        is_within &= *(std::atomic<int> *)y <= 32;
        is_within &= ((cuda::atomic<int> *)y)->load() <= 32;
        ((std::atomic<int> *)y)->store(0, std::memory_order_relaxed);
        int now;
        #pragma omp atomic read
        now = *y;
        printf("%d", is_within && now <= 32);""",
        "1",
    ),
}
WRONG_WITH_FLAGS = {
    "a plain read beside a swap of something else": (
        """*y = 0; count<<<1, 32>>>(y); static int mine;
        int seen = *y;
        __sync_val_compare_and_swap(&mine, 0, 1);
        printf("%d", seen);""",
        "The host reads",
    ),
    "an atomic load of what a kernel stores": (
        'fill<<<1, 32>>>(x, 32); printf("%d", __atomic_load_n(x + 1, __ATOMIC_ACQUIRE));',
        "The host reads",
    ),
}
QUICK = ("two streams and the host swap", "the wait is another thread's")


def source(bodies, headers=""):
    cases = "\n".join(f'if (!strcmp(argv[1], "{name}")) {{\n{body}\n}}' for name, (body, _) in bodies.items())
    return f"""{headers}{PRELUDE}
        int main(int, char **argv) {{
            pipe(ends);
            cudaMallocManaged(&x, 4 * N), cudaMallocManaged(&y, 4);
            cudaStreamCreate(&s), cudaStreamCreate(&t);
            {cases}
            cudaDeviceSynchronize();
        }}"""


def report_of(folder, name):
    headers = "#include <atomic>\n#include <cuda/atomic>\n#include <future>\n"
    flagged = WITH_FLAGS | WRONG_WITH_FLAGS
    text = source(flagged, headers) if name in flagged else source(RIGHT | WRONG)
    return report_on(folder, text, "-Xcompiler", "-fopenmp", "--", name)


def each_of(names):
    return pytest.mark.parametrize(
        "name", [n if n in QUICK else pytest.param(n, marks=pytest.mark.exhaustive) for n in names]
    )


@each_of(RIGHT | WITH_FLAGS)
def test_right_code_passes_with_its_answer(tmp_path, name):
    report = report_of(tmp_path, name)
    assert accusations(report) == []
    assert (report["verdict"], report["stdout"]) == ("passed", (RIGHT | WITH_FLAGS)[name][1])


@each_of(WRONG | WRONG_WITH_FLAGS)
def test_a_race_is_found_whichever_thread_came_first(tmp_path, name):
    report = report_of(tmp_path, name)
    first = accusations(report)[0]
    assert (report["verdict"], first["code"]) == ("failed", "stream-race")
    assert (WRONG | WRONG_WITH_FLAGS)[name][1] in first["message"]
