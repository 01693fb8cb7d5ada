#include "solve.h"
#include <iostream>

const int THREADS_PER_BLOCK = 256;

// Every block adds up its own 256 numbers and writes one result.
__global__ void sumOneLevel(const float* numbers, float* blockResults, int howMany)
{
    __shared__ float sharedNumbers[THREADS_PER_BLOCK];

    int localId = threadIdx.x;
    int globalId = blockIdx.x * THREADS_PER_BLOCK + localId;

    // Threads past the end contribute zero
    sharedNumbers[localId] = 0.0f;
    if (globalId < howMany)
    {
        sharedNumbers[localId] = numbers[globalId];
    }
    __syncthreads();

    // Neighbours, then neighbours of neighbours, and so on
    for (int distance = 1; distance < THREADS_PER_BLOCK; distance = distance * 2)
    {
        if (localId % (2 * distance) == 0)
        {
            sharedNumbers[localId] += sharedNumbers[localId + distance];
        }
        __syncthreads();
    }

    if (localId == 0)
    {
        blockResults[blockIdx.x] = sharedNumbers[0];
    }
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    int numberOfBlocks = (n + THREADS_PER_BLOCK - 1) / THREADS_PER_BLOCK;

    // Base case: one block can write straight to out
    if (numberOfBlocks == 1)
    {
        sumOneLevel<<<1, THREADS_PER_BLOCK>>>(in, out, n);
        return;
    }

    float* blockResults = nullptr;
    cudaError_t error = cudaMalloc(&blockResults, numberOfBlocks * sizeof(float));
    if (error != cudaSuccess)
    {
        std::cerr << "cudaMalloc: " << cudaGetErrorString(error) << std::endl;
        return;
    }

    sumOneLevel<<<numberOfBlocks, THREADS_PER_BLOCK>>>(in, blockResults, n);
    solve(blockResults, out, numberOfBlocks);
    cudaFree(blockResults);
}
