#include "solve.h"
#include <stdio.h>
#include <utility>

template <unsigned blockSize>
__global__ void reduceBlocks(const float *g_idata, float *g_odata, unsigned count)
{
    __shared__ float smem[blockSize];
    const unsigned tid = threadIdx.x;
    const unsigned idx = blockIdx.x * blockSize + tid;

    smem[tid] = idx < count ? g_idata[idx] : 0;
    __syncthreads();

#pragma unroll
    for (unsigned active = blockSize / 2; active >= 32; active /= 2)
    {
        if (tid < active) smem[tid] += smem[tid + active];
        __syncthreads();
    }

    // last warp: no barriers needed with shuffles
    if (tid < 32)
    {
        float val = smem[tid];
        val += __shfl_down_sync(0xFFFFFFFF, val, 16);
        val += __shfl_down_sync(0xFFFFFFFF, val, 8);
        val += __shfl_down_sync(0xFFFFFFFF, val, 4);
        val += __shfl_down_sync(0xFFFFFFFF, val, 2);
        val += __shfl_down_sync(0xFFFFFFFF, val, 1);
        if (tid == 0) g_odata[blockIdx.x] = val;
    }
}

static void check(const char *msg)
{
    cudaError_t e = cudaGetLastError();
    if (e != cudaSuccess) fprintf(stderr, "%s: %s\n", msg, cudaGetErrorString(e));
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    const unsigned BS = 512;
    unsigned remaining = (n + BS - 1) / BS;

    float *d_a, *d_b;
    cudaMalloc(&d_a, remaining * sizeof(float));
    cudaMalloc(&d_b, remaining * sizeof(float));
    check("malloc");

    reduceBlocks<BS><<<remaining, BS>>>(in, d_a, n);
    while (remaining > 1)
    {
        unsigned grid = (remaining + BS - 1) / BS;
        reduceBlocks<BS><<<grid, BS>>>(d_a, d_b, remaining);
        std::swap(d_a, d_b);
        remaining = grid;
    }
    check("reduce");

    cudaMemcpy(out, d_a, sizeof(float), cudaMemcpyDeviceToDevice);
    cudaFree(d_a);
    cudaFree(d_b);
}
