"""Host functions that wait for the program's threads, and what those may touch meanwhile."""

import pytest

from tests.support.program_cases import ProgramCases

pytestmark = pytest.mark.slow

HEAD = """#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <semaphore.h>
#include <thread>
#include <unistd.h>
int *pinned, *managed, *device, sum, done, ends[2];
cudaStream_t s, t;
cudaEvent_t event;
std::mutex lock;
std::condition_variable changed;
sem_t gate;
__global__ void add(int *x, int value) { x[threadIdx.x] += value; }
void queue_add(int value, cudaStream_t stream) { add<<<1, 32, 0, stream>>>(device, value); }
void fetch(cudaStream_t stream, int at = 0) { cudaMemcpyAsync(pinned + at, device, 128, cudaMemcpyDefault, stream); }
void send(cudaStream_t stream) { cudaMemcpyAsync(device, pinned, 128, cudaMemcpyDefault, stream); }
void tell(void *) { std::lock_guard<std::mutex> held(lock); sum += pinned[3], done++; changed.notify_all(); }
void pass_gate(void *) { sem_wait(&gate); }
void nothing(void *) {}
void show() { int value; cudaMemcpy(&value, device + 3, 4, cudaMemcpyDefault); printf("%d ", value); }
int main(int, char **argv)
{
    cudaMallocHost(&pinned, 256), cudaMallocManaged(&managed, 128), cudaMalloc(&device, 128);
    memset(pinned, 0, 256), memset(managed, 0, 128), cudaMemset(device, 0, 128), sem_init(&gate, 0, 0), pipe(ends);
    cudaStreamCreate(&s), cudaStreamCreateWithFlags(&t, cudaStreamNonBlocking), cudaEventCreate(&event);
    cudaDeviceSynchronize();
"""
RIGHT = {
    "the lock is held while they are queued": (
        """std::unique_lock<std::mutex> held(lock);
        for (int k = 0; k < 3; k++) queue_add(2, s), fetch(s), cudaLaunchHostFunc(s, tell, 0);
        changed.wait(held, [] { return done == 3; });
        printf("%d %d", sum, pinned[5]);""",
        "12 6",
    ),
    "a callback": (
        """std::unique_lock<std::mutex> held(lock);
        queue_add(2, s), fetch(s);
        cudaStreamAddCallback(s, [](cudaStream_t, cudaError_t, void *) { tell(0); }, 0, 0), cudaStreamDestroy(s);
        changed.wait(held, [] { return done; });
        printf("%d", sum);""",
        "2",
    ),
    "the input is made behind a gate": (
        """cudaLaunchHostFunc(s, pass_gate, 0), send(s), queue_add(1, s);
        printf("%s ", cudaGetErrorName(cudaStreamQuery(s))), printf("%s ", cudaGetErrorName(cudaStreamQuery(s)));
        pinned[3] = 40, sem_post(&gate), show();""",
        "cudaErrorNotReady cudaErrorNotReady 41 ",
    ),
    "it writes what a later kernel reads": (
        """add<<<1, 32, 0, s>>>(managed, 1);
        cudaLaunchHostFunc(s, [](void *) { managed[3] *= 5, pass_gate(0), managed[3] *= 2; }, 0);
        add<<<1, 32, 0, s>>>(managed, 1), sem_post(&gate), cudaDeviceSynchronize(), printf("%d", managed[3]);""",
        "11",
    ),
    "another stream goes on": (
        """cudaLaunchHostFunc(s, pass_gate, 0), queue_add(1, t), fetch(t), cudaStreamSynchronize(t);
        queue_add(2, s), printf("%d ", pinned[3]), sem_post(&gate), show();""",
        "1 3 ",
    ),
    "an event holds another stream": (
        """cudaLaunchHostFunc(s, pass_gate, 0), send(s), cudaEventRecord(event, s), cudaStreamWaitEvent(t, event);
        queue_add(1, t), fetch(t, 32), cudaEventRecord(event, t);
        pinned[3] = 6, sem_post(&gate), cudaEventSynchronize(event), printf("%d", pinned[35]);""",
        "7",
    ),
    "the default stream is held too": (
        "cudaLaunchHostFunc(s, pass_gate, 0), send(s), queue_add(1, 0), pinned[3] = 8, sem_post(&gate), show();",
        "9 ",
    ),
    "ordinary memory is taken at the call": (
        """int value = 4;
        cudaLaunchHostFunc(s, pass_gate, 0), cudaMemcpyAsync(device + 3, &value, 4, cudaMemcpyDefault, s);
        value = 5, sem_post(&gate), show();""",
        "4 ",
    ),
    "a graph's node": (
        """cudaGraph_t graph;
        cudaGraphExec_t ready;
        cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
        queue_add(2, s), fetch(s), cudaLaunchHostFunc(s, tell, 0), queue_add(1, s);
        cudaStreamEndCapture(s, &graph), cudaGraphInstantiate(&ready, graph);
        lock.lock(), cudaGraphLaunch(ready, s), cudaGraphLaunch(ready, s), lock.unlock();
        show(), printf("%d", sum);""",
        "6 7",
    ),
    "it waits for a thread that calls CUDA": (
        """std::thread other([] { char byte; read(ends[0], &byte, 1), cudaStreamQuery(t), sem_post(&gate); });
        cudaLaunchHostFunc(s, [](void *) { write(ends[1], "", 1), pass_gate(0); }, 0);
        queue_add(1, s), cudaFree(managed), show(), other.join();""",
        "1 ",
    ),
    "it reads a pipe": (
        """cudaLaunchHostFunc(s, [](void *) { read(ends[0], pinned + 3, 1); }, 0);
        send(s), write(ends[1], "A", 1), show();""",
        "65 ",
    ),
    "it tells of the copy before it": (
        """queue_add(2, s), fetch(s), cudaLaunchHostFunc(s, tell, 0);
        std::unique_lock<std::mutex> held(lock);
        changed.wait(held, [] { return done; });
        printf("%d", pinned[4]++);""",
        "2",
    ),
    "the last of two sums both": (
        """auto last = [](void *) { std::lock_guard<std::mutex> held(lock); if (done++) sum = pinned[0] + pinned[32]; };
        queue_add(2, 0), cudaDeviceSynchronize();
        fetch(s), cudaLaunchHostFunc(s, last, 0), fetch(t, 32), cudaLaunchHostFunc(t, last, 0);
        cudaDeviceSynchronize(), printf("%d", sum);""",
        "4",
    ),
    "it changes what has arrived": (
        """queue_add(2, s), fetch(s), cudaLaunchHostFunc(s, [](void *) { pinned[3] += 5; }, 0), send(s);
        show(), printf("%d", pinned[3]);""",
        "7 7",
    ),
}
WRONG = {
    "a read with no wait": (
        'queue_add(2, s), fetch(s), cudaLaunchHostFunc(s, nothing, 0);\nprintf("%d", pinned[0]); // here',
        "data-race",
    ),
    "a read of what it has read too": (
        'queue_add(2, s), fetch(s), cudaLaunchHostFunc(s, tell, 0);\nprintf("%d", pinned[3]); // here',
        "data-race",
    ),
    "a write with no wait": ("send(s), cudaLaunchHostFunc(s, nothing, 0);\npinned[0] = 1; // here", "data-race"),
    "a read while it is blocked": (
        'fetch(s), cudaLaunchHostFunc(s, pass_gate, 0);\nprintf("%d", pinned[0]); // here\nsem_post(&gate);',
        "data-race",
    ),
    "held work races": (
        """cudaLaunchHostFunc(s, pass_gate, 0), queue_add(1, t);
        add<<<1, 32, 0, s>>>(device, 1); // here
        sem_post(&gate);""",
        "stream-race",
    ),
    "it calls CUDA once it has waited": (
        """cudaLaunchHostFunc(s, [](void *) { pass_gate(0), cudaFree(0); }, 0); // here
        sem_post(&gate), cudaStreamSynchronize(s);""",
        "api-error",
    ),
}
WITH_FLAGS = {
    "it spins": (
        """static std::atomic<bool> go;
        cudaLaunchHostFunc(s, [](void *) { while (!go) {} }, 0), send(s), pinned[3] = 3, go = true, show();""",
        "3 ",
    ),
    "it spins on pinned memory": (
        """cudaLaunchHostFunc(s, [](void *) { while (!((volatile int *)pinned)[40]) {} }, 0);
        queue_add(1, s), pinned[40] = 1, show();""",
        "1 ",
    ),
    "it waits for a future": (
        """static std::promise<int> promised;
        cudaLaunchHostFunc(s, [](void *) { pinned[3] = promised.get_future().get(); }, 0);
        send(s), promised.set_value(9), show();""",
        "9 ",
    ),
}
PLAIN = ProgramCases(HEAD, {name: body for name, (body, _) in (RIGHT | WRONG).items()})
FLAGGED = ProgramCases("#include <future>\n" + HEAD, {name: body for name, (body, _) in WITH_FLAGS.items()})
QUICK = ("the lock is held while they are queued", "a read with no wait")


def each_of(names):
    marked = (name if name in QUICK else pytest.param(name, marks=pytest.mark.exhaustive) for name in names)
    return pytest.mark.parametrize("name", [*marked])


@each_of(RIGHT | WITH_FLAGS)
def test_right_code_passes_with_its_answer(tmp_path, name):
    (PLAIN if name in RIGHT else FLAGGED).check_right(tmp_path, name, (RIGHT | WITH_FLAGS)[name][1])


@each_of(WRONG)
def test_a_mistake_is_named_first_with_its_line(tmp_path, name):
    PLAIN.check_wrong(tmp_path, name, WRONG[name][1])
