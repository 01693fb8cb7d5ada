#include <iostream>
#include <vector>

const int BLOCK = 256;

// Gives 0 or 1.
__device__ int getBit(unsigned number, int position)
{
    return (number >> position) & 1;
}

// Kernel 1: how many ones does each block have?
__global__ void countOnesPerBlock(const unsigned *keys, int numberOfKeys, int bit, int *onesPerBlock)
{
    __shared__ int counter;
    if (threadIdx.x == 0)
    {
        counter = 0;
    }
    __syncthreads();

    int keyIndex = blockIdx.x * blockDim.x + threadIdx.x;
    if (keyIndex < numberOfKeys && getBit(keys[keyIndex], bit) == 1)
    {
        atomicAdd(&counter, 1);
    }
    __syncthreads();

    if (threadIdx.x == 0)
    {
        onesPerBlock[blockIdx.x] = counter;
    }
}

// Kernel 2: find the place of every key and write it there.
__global__ void placeKeys(const unsigned *keys, unsigned *result, int numberOfKeys, int bit,
                          const int *onesInEarlierBlocks, int totalZeros)
{
    __shared__ int scanArray[BLOCK];
    int keyIndex = blockIdx.x * blockDim.x + threadIdx.x;

    // For an exclusive scan each thread loads the bit of its LEFT neighbour.
    if (threadIdx.x > 0 && keyIndex < numberOfKeys)
    {
        scanArray[threadIdx.x] = getBit(keys[keyIndex - 1], bit);
    }
    else
    {
        scanArray[threadIdx.x] = 0;
    }

    for (int offset = 1; offset < BLOCK; offset = offset * 2)
    {
        __syncthreads();
        int updated = scanArray[threadIdx.x];
        if (threadIdx.x >= offset)
        {
            updated = updated + scanArray[threadIdx.x - offset];
        }
        __syncthreads();
        scanArray[threadIdx.x] = updated;
    }

    if (keyIndex < numberOfKeys)
    {
        int onesBefore = onesInEarlierBlocks[blockIdx.x] + scanArray[threadIdx.x];
        int destination;
        if (getBit(keys[keyIndex], bit) == 0)
        {
            destination = keyIndex - onesBefore;
        }
        else
        {
            destination = totalZeros + onesBefore;
        }
        result[destination] = keys[keyIndex];
    }
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int numberOfBlocks = (n + BLOCK - 1) / BLOCK;
    int *deviceCounts;
    if (cudaMalloc(&deviceCounts, numberOfBlocks * sizeof(int)) != cudaSuccess)
    {
        std::cout << "Out of memory!" << std::endl;
        return;
    }

    // 1. Count the ones in each block's keys.
    countOnesPerBlock<<<numberOfBlocks, BLOCK>>>(in, n, bit, deviceCounts);

    // 2. Scan those counts.
    std::vector<int> hostCounts(numberOfBlocks);
    std::vector<int> hostOffsets(numberOfBlocks + 1, 0);
    cudaMemcpy(hostCounts.data(), deviceCounts, numberOfBlocks * sizeof(int), cudaMemcpyDeviceToHost);
    for (int block = 0; block < numberOfBlocks; block++)
    {
        hostOffsets[block + 1] = hostOffsets[block] + hostCounts[block];
    }
    cudaMemcpy(deviceCounts, hostOffsets.data(), numberOfBlocks * sizeof(int), cudaMemcpyHostToDevice);
    int totalZeros = n - hostOffsets[numberOfBlocks];

    // 3. Scan within each block, and move every key to its place.
    placeKeys<<<numberOfBlocks, BLOCK>>>(in, out, n, bit, deviceCounts, totalZeros);
    cudaFree(deviceCounts);
}
