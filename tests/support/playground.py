"""Programs for the playground."""

from grader.playground import programs
from grader.playground.models import Program
from tests.support.builders import NOON

RACY_STREAMS = """\
#include <cstdio>

__global__ void fill(int *values) { values[threadIdx.x] = threadIdx.x; }
__global__ void twice(int *values) { values[threadIdx.x] *= 2; }

int main()
{
    int *values, *other, last;
    cudaMalloc(&values, 32 * sizeof(int));
    cudaMalloc(&other, 32 * sizeof(int));
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEvent_t cleared;
    cudaEventCreate(&cleared);
    cudaMemsetAsync(values, 0, 32 * sizeof(int), first);
    cudaEventRecord(cleared, first);
    cudaStreamWaitEvent(second, cleared);
    fill<<<1, 32, 0, first>>>(values);
    fill<<<1, 32, 0, second>>>(other);
    twice<<<1, 32, 0, second>>>(values);
    cudaStreamSynchronize(first);
    cudaDeviceSynchronize();
    cudaMemcpy(&last, values + 31, sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d\\n", last);
    cudaFree(values);
    cudaFree(other);
}
"""
"""The launches on its lines 19 and 21 race."""
SLEEPS = """\
#include <cstdio>
#include <unistd.h>
int main() { puts("Asleep."); fflush(stdout); sleep(600); }
"""


def queue(course, account, source="int main() {}", now=NOON, **fields):
    """A new program's id."""
    with course.database.writing() as session:
        stored = programs.create(session, account, "Mine", Program(source=source, **fields), now)
        programs.run(session, stored, now)
        return stored.id


def latest_run(course, account, program_id):
    with course.database.reading() as session:
        return programs.latest_run(session, programs.find(session, account, program_id))
