#include <stdio.h>
#include <utility>

const int BLOCK = 256;
const bool TRACE = false;

#define INDEX (int)(blockIdx.x * blockDim.x + threadIdx.x)

// Marks the keys whose bit is clear
__global__ void markZeros(const unsigned *keys, int *marks, int n, int bit)
{
    if (INDEX != 0)
    {
        if (INDEX < n + 1)
            marks[INDEX] = 1 - ((keys[INDEX - 1] >> bit) & 1);
    }
    else
    {
        marks[0] = 0;
    }
}

// One round of the scan
__global__ void scanRound(const int *prev, int *next, int size, int jump)
{
    if (INDEX >= size)
        return;
    if (INDEX < jump)
        next[INDEX] = prev[INDEX];
    else
        next[INDEX] = prev[INDEX] + prev[INDEX - jump];
}

__global__ void finalMove(const unsigned *keys, unsigned *sorted, const int *zeros, int n)
{
    int k = INDEX;
    int warp = k / 32;
    if (k < n)
    {
        bool clear = !(zeros[k + 1] == zeros[k]);
        int onePos = zeros[n] + k - zeros[k];
        if (clear)
            sorted[zeros[k]] = keys[k];
        else
            sorted[onePos] = keys[k];
    }
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int size = n + 1;
    int blocks = n / BLOCK + 1;
    int rounds = 0;
    int *work;
    cudaMalloc(&work, 2 * size * sizeof(int));
    int *first = work;
    int *second = work + size;

    markZeros<<<blocks, BLOCK>>>(in, first, n, bit);

    int jump = 1;
    while (jump < size)
    {
        scanRound<<<blocks, BLOCK>>>(first, second, size, jump);
        std::swap(first, second);
        jump <<= 1;
        rounds++;
    }
    if (TRACE)
        printf("bit %d took %d rounds\n", bit, rounds);

    finalMove<<<blocks, BLOCK>>>(in, out, first, n);
    cudaFree(work);
}
