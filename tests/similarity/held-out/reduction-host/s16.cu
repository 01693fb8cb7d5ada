#include "solve.h"
#include <cuda_runtime.h>

#define THREADS 256
#define MAX_BLOCKS 1024

// grid-stride loop + shared memory tree + one atomic per block
__global__ void sum_kernel(const float* in, float* out, int n) {
    __shared__ float partial[THREADS];

    int idx = blockIdx.x * blockDim.x + threadIdx.x;
    float local_sum = 0.0f;
    while (idx < n) {
        local_sum += in[idx];
        idx += blockDim.x * gridDim.x;
    }
    partial[threadIdx.x] = local_sum;
    __syncthreads();

    for (int offset = THREADS / 2; offset > 0; offset /= 2) {
        if (threadIdx.x < offset)
            partial[threadIdx.x] += partial[threadIdx.x + offset];
        __syncthreads();
    }

    if (threadIdx.x == 0)
        atomicAdd(out, partial[0]);
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    int num_blocks = (n + THREADS - 1) / THREADS;
    if (num_blocks > MAX_BLOCKS)
        num_blocks = MAX_BLOCKS;

    // out is already zero
    sum_kernel<<<num_blocks, THREADS>>>(in, out, n);
}
