#include "solve.h"

// Write the kernels that you need here.

__device__ float square(float x)
{
    return x * x;
}

// two levels of atomics: threads -> shared, block -> global
__global__ void accumulate(const float *data, float *result, int len)
{
    __shared__ float shSum;
    bool isFirst = (threadIdx.x == 0);
    int warpId = threadIdx.x / 32;

    if (isFirst) shSum = 0.0;
    __syncthreads();

    int base = (blockIdx.x * blockDim.x + threadIdx.x) * 8;
    float acc = 0.0;
    int seen = 0;
    for (int k = base; k < base + 8; k++) {
        if (k >= len) break;
        acc += data[k];
        seen++;
    }
    atomicAdd(&shSum, acc);
    __syncthreads();

    if (isFirst) atomicAdd(result, shSum);
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    if (n < 0) cout << "invalid length" << endl;
    int work = (n + 7) / 8;
    int tpb = 128;
    int bpg = (work + tpb - 1) / tpb;
    accumulate<<<bpg, tpb>>>(in, out, n);
    cudaDeviceSynchronize();
}
