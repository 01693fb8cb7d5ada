#include "solve.h"

#define BLOCK_SIZE 256

// Kogge-Stone scan of one block. The last thread also saves the block total.
__global__ void scanBlocks(const float *in, float *out, float *blockSums, int n)
{
    __shared__ float temp[BLOCK_SIZE];
    int tid = threadIdx.x;
    int i = blockIdx.x * blockDim.x + tid;

    temp[tid] = (i < n) ? in[i] : 0.0f;
    __syncthreads();

    for (int stride = 1; stride < BLOCK_SIZE; stride *= 2) {
        float val = 0.0f;
        if (tid >= stride)
            val = temp[tid - stride];
        __syncthreads();
        temp[tid] += val;
        __syncthreads();
    }

    if (i < n)
        out[i] = temp[tid];
    if (tid == BLOCK_SIZE - 1)
        blockSums[blockIdx.x] = temp[tid];
}

__global__ void addOffsets(float *out, const float *blockSums, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x > 0 && i < n)
        out[i] += blockSums[blockIdx.x - 1];
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    int numBlocks = (n + BLOCK_SIZE - 1) / BLOCK_SIZE;
    float *sums;
    cudaMalloc(&sums, numBlocks * sizeof(float));
    scanBlocks<<<numBlocks, BLOCK_SIZE>>>(in, out, sums, n);

    if (numBlocks > 1) {
        float *scanned;
        cudaMalloc(&scanned, numBlocks * sizeof(float));
        solve(sums, scanned, numBlocks);
        addOffsets<<<numBlocks, BLOCK_SIZE>>>(out, scanned, n);
        cudaFree(scanned);
    }
    cudaFree(sums);
}
