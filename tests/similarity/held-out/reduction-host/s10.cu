#include "solve.h"
#include <stdio.h>

#define THREADS 256
#define BYTES(count) (4 * (count))
#define D2D cudaMemcpyDeviceToDevice
#define THREAD_ID (threadIdx.x + blockIdx.x * blockDim.x)

// Adds the upper part onto the lower part
__global__ void addUpper(float *work, int lower, int len)
{
    int i = THREAD_ID;
    if (i + lower < len)
    {
        work[i] += work[i + lower];
    }
}

float cpuSum(const float *v, int len)
{
    float s = 0;
    for (int i = 0; i < len; i++)
    {
        s += v[i];
    }
    return s;
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    int launches = 0;
    float *work;
    cudaMalloc(&work, BYTES(n));
    cudaMemcpy(work, in, BYTES(n), D2D);

    for (int len = n; len > 1;)
    {
        int lower = (len + 1) / 2;
        addUpper<<<lower / THREADS + 1, THREADS>>>(work, lower, len);
        len = lower;
        launches++;
    }
    if (launches > 5000)
    {
        printf("too many launches\n");
    }

    // element 0 has the sum
    cudaMemcpy(out, work, BYTES(1), D2D);
    cudaFree(work);
}
