#include "solve.h"

#define THREADS 128
#define BLOCKS 128
#define ME threadIdx.x
#define HALVE(w) if (ME < w) buf[ME] += buf[ME + w]; __syncthreads()

__device__ float blockTotal(float v)
{
    __shared__ float buf[THREADS];
    buf[ME] = v;
    __syncthreads();
    HALVE(64);
    HALVE(32);
    HALVE(16);
    HALVE(8);
    HALVE(4);
    return buf[0] + buf[1] + buf[2] + buf[3];
}

__device__ float partials[BLOCKS];

__global__ void finalSum(float *out)
{
    float sum = blockTotal(partials[ME]);
    if (ME == 0) *out = sum;
}

__global__ void partialSum(const float *in, int n)
{
    float sum = 0;
    for (int k = blockIdx.x * THREADS + ME; k < n; k += BLOCKS * THREADS) sum += in[k];
    sum = blockTotal(sum);
    if (ME == 0) partials[blockIdx.x] = sum;
}

// always two launches, no malloc
void solve(const float *in, float *out, int n)
{
    partialSum<<<BLOCKS, THREADS>>>(in, n);
    finalSum<<<1, BLOCKS>>>(out);
}
