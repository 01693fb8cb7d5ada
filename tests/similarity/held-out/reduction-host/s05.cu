#include "solve.h"
#include <stdio.h>
#include <utility>

template <unsigned T>
__global__ void sumPass(const float *src, float *dst, unsigned len)
{
    __shared__ float tile[T];
    const unsigned t = threadIdx.x;
    const unsigned g = blockIdx.x * T + t;

    tile[t] = g < len ? src[g] : 0;
    __syncthreads();

#pragma unroll
    for (unsigned s = T / 2; s >= 32; s /= 2)
    {
        if (t < s) tile[t] += tile[t + s];
        __syncthreads();
    }

    // last warp: no barriers needed with shuffles
    if (t < 32)
    {
        float v = tile[t];
        v += __shfl_down_sync(0xFFFFFFFF, v, 16);
        v += __shfl_down_sync(0xFFFFFFFF, v, 8);
        v += __shfl_down_sync(0xFFFFFFFF, v, 4);
        v += __shfl_down_sync(0xFFFFFFFF, v, 2);
        v += __shfl_down_sync(0xFFFFFFFF, v, 1);
        if (t == 0) dst[blockIdx.x] = v;
    }
}

static void lastError(const char *where)
{
    cudaError_t err = cudaGetLastError();
    if (err != cudaSuccess) fprintf(stderr, "%s: %s\n", where, cudaGetErrorString(err));
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    const unsigned THREADS = 512;
    unsigned left = (n + THREADS - 1) / THREADS;

    float *cur, *nxt;
    cudaMalloc(&cur, left * sizeof(float));
    cudaMalloc(&nxt, left * sizeof(float));
    lastError("malloc");

    sumPass<THREADS><<<left, THREADS>>>(in, cur, n);
    while (left > 1)
    {
        unsigned nb = (left + THREADS - 1) / THREADS;
        sumPass<THREADS><<<nb, THREADS>>>(cur, nxt, left);
        std::swap(cur, nxt);
        left = nb;
    }
    lastError("reduce");

    cudaMemcpy(out, cur, sizeof(float), cudaMemcpyDeviceToDevice);
    cudaFree(cur);
    cudaFree(nxt);
}
