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
}
QUICK = ("condition", "all read what a kernel wrote", "the wait is another thread's")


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
    text = source(WITH_FLAGS, "#include <atomic>\n#include <future>\n") if name in WITH_FLAGS else source(RIGHT | WRONG)
    return report_on(folder, text, "-Xcompiler", "-fopenmp", "--", name)


def each_of(names):
    return pytest.mark.parametrize(
        "name", [n if n in QUICK else pytest.param(n, marks=pytest.mark.exhaustive) for n in names]
    )


@pytest.mark.exhaustive
@each_of(RIGHT | WITH_FLAGS)
def test_right_code_passes_with_its_answer(tmp_path, name):
    report = report_of(tmp_path, name)
    assert accusations(report) == []
    assert (report["verdict"], report["stdout"]) == ("passed", (RIGHT | WITH_FLAGS)[name][1])


@each_of(WRONG)
def test_a_race_is_found_whichever_thread_came_first(tmp_path, name):
    report = report_of(tmp_path, name)
    first = accusations(report)[0]
    assert (report["verdict"], first["code"]) == ("failed", "stream-race")
    assert WRONG[name][1] in first["message"]
