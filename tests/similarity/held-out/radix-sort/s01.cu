#include <cuda_runtime.h>

const int BLOCK = 256;

// Brent-Kung on BLOCK ints, inclusive
__device__ void prefixSum(int* data) {
    int tid = threadIdx.x;
    for (int s = 1; s < BLOCK; s *= 2) {
        __syncthreads();
        if ((tid + 1) % (2 * s) == 0) data[tid] += data[tid - s];
    }
    for (int s = BLOCK / 4; s >= 1; s /= 2) {
        __syncthreads();
        if ((tid + 1) % (2 * s) == 0 && tid + s < BLOCK) data[tid + s] += data[tid];
    }
    __syncthreads();
}

__global__ void onesKernel(const unsigned* in, int* d_local, int* d_sums, int n, int bit) {
    __shared__ int s_data[BLOCK];
    int gid = blockIdx.x * blockDim.x + threadIdx.x;
    s_data[threadIdx.x] = (gid < n) ? ((in[gid] & (1u << bit)) > 0) : 0;
    prefixSum(s_data);
    if (gid < n) d_local[gid] = (threadIdx.x == 0) ? 0 : s_data[threadIdx.x - 1];
    if (threadIdx.x == 0) d_sums[blockIdx.x] = s_data[BLOCK - 1];
}

__global__ void sumsKernel(int* d_sums, int gridSize) {
    __shared__ int s_data[BLOCK];
    s_data[threadIdx.x] = (threadIdx.x < gridSize) ? d_sums[threadIdx.x] : 0;
    prefixSum(s_data);
    if (threadIdx.x < gridSize) d_sums[threadIdx.x] = s_data[threadIdx.x];
}

__global__ void scatterKernel(const unsigned* in, unsigned* out, int* d_local, int* d_sums, int n, int bit) {
    int gid = blockIdx.x * blockDim.x + threadIdx.x;
    if (gid >= n) return;

    int ones = d_local[gid] + ((blockIdx.x == 0) ? 0 : d_sums[blockIdx.x - 1]);
    int nZeros = n - d_sums[gridDim.x - 1];
    unsigned val = in[gid];
    int newPos = (val & (1u << bit)) ? (nZeros + ones) : (gid - ones);
    out[newPos] = val;
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int gridSize = (n + BLOCK - 1) / BLOCK;
    int* d_local;
    int* d_sums;
    cudaMalloc(&d_local, n * sizeof(int));
    cudaMalloc(&d_sums, gridSize * sizeof(int));

    // 1. Count the ones in each block's keys.
    onesKernel<<<gridSize, BLOCK>>>(in, d_local, d_sums, n, bit);
    // 2. Scan those counts.
    sumsKernel<<<1, BLOCK>>>(d_sums, gridSize);
    // 3. Scan within each block, and move every key to its place.
    scatterKernel<<<gridSize, BLOCK>>>(in, out, d_local, d_sums, n, bit);

    cudaFree(d_local);
    cudaFree(d_sums);
}
