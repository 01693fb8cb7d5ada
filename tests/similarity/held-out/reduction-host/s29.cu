#include "solve.h"

// Write the kernels that you need here.

// two levels of atomics: threads -> shared, block -> global
__global__ void total_kernel(const float *arr, float *total, int size)
{
    __shared__ float block_total;
    bool leader = (threadIdx.x == 0);

    if (leader) block_total = 0.0;
    __syncthreads();

    int first = (blockIdx.x * blockDim.x + threadIdx.x) * 8;
    float my_total = 0.0;
    for (int j = first; j < first + 8; j++) {
        if (j >= size) break;
        my_total += arr[j];
    }
    atomicAdd(&block_total, my_total);
    __syncthreads();

    if (leader) atomicAdd(total, block_total);
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    int threads_needed = (n + 7) / 8;
    int block_size = 128;
    int grid_size = (threads_needed + block_size - 1) / block_size;
    total_kernel<<<grid_size, block_size>>>(in, out, n);
    cudaDeviceSynchronize();
}
