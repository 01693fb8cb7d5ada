#include "solve.h"
#include <iostream>

using namespace std;

const int threadsPerBlock = 256;

void checkError(const char* where)
{
    cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess)
    {
        cout << "CUDA error at " << where << ": " << cudaGetErrorString(status) << endl;
    }
}

// Step 1: every block scans its own part
__global__ void scanEachBlock(const float* input, float* output, int length)
{
    __shared__ float cache[threadsPerBlock];

    int localIndex = threadIdx.x;
    int globalIndex = blockIdx.x * threadsPerBlock + localIndex;

    float mySum = 0.0f;
    if (globalIndex < length)
    {
        mySum = input[globalIndex];
    }

    int distance = 1;
    while (distance < threadsPerBlock)
    {
        cache[localIndex] = mySum;
        __syncthreads();
        if (localIndex - distance >= 0)
        {
            mySum = mySum + cache[localIndex - distance];
        }
        __syncthreads();
        distance = distance * 2;
    }

    if (globalIndex < length)
    {
        output[globalIndex] = mySum;
    }
}

// Step 2: the total of a block is its last element
__global__ void collectTotals(const float* output, float* totals, int fullBlocks)
{
    int which = blockIdx.x * threadsPerBlock + threadIdx.x;
    if (which < fullBlocks)
    {
        totals[which] = output[which * threadsPerBlock + threadsPerBlock - 1];
    }
}

// Step 3: add the one before
__global__ void addPrevious(float* output, const float* totals, int length)
{
    int globalIndex = blockIdx.x * threadsPerBlock + threadIdx.x;
    int previous = (int)blockIdx.x - 1;
    if (previous >= 0 && globalIndex < length)
    {
        output[globalIndex] = output[globalIndex] + totals[previous];
    }
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    int blocksPerGrid = (n + threadsPerBlock - 1) / threadsPerBlock;
    scanEachBlock<<<blocksPerGrid, threadsPerBlock>>>(in, out, n);
    checkError("scanEachBlock");

    // nobody needs the total of the last block
    int needed = blocksPerGrid - 1;
    if (needed == 0)
    {
        return;
    }

    float* deviceTotals;
    cudaMalloc(&deviceTotals, needed * sizeof(float));
    collectTotals<<<needed / threadsPerBlock + 1, threadsPerBlock>>>(out, deviceTotals, needed);
    checkError("collectTotals");

    solve(deviceTotals, deviceTotals, needed);

    addPrevious<<<blocksPerGrid, threadsPerBlock>>>(out, deviceTotals, n);
    checkError("addPrevious");
    cudaFree(deviceTotals);
}
