#include "solve.h"
#include <cstdio>
#include <cstdlib>

constexpr int HALF = 512;
constexpr int WHOLE = HALF * 2;

static void must(cudaError_t e)
{
    if (e == cudaSuccess)
        return;
    fprintf(stderr, "%s:%d %s\n", __FILE__, __LINE__, cudaGetErrorString(e));
    exit(1);
}

__device__ void go_up(float *buf)
{
    int s = 1;
    while (s <= HALF)
    {
        __syncthreads();
        const int k = 2 * s * (threadIdx.x + 1) - 1;
        if (k < WHOLE)
            buf[k] = buf[k] + buf[k - s];
        s *= 2;
    }
}

__device__ void go_down(float *buf)
{
    int s = WHOLE / 4;
    while (s >= 1)
    {
        __syncthreads();
        const int k = 2 * s * (threadIdx.x + 1) - 1;
        if (k + s < WHOLE)
            buf[k + s] = buf[k + s] + buf[k];
        s /= 2;
    }
}

/* work-efficient scan, 1024 values per block */
__global__ void tree_scan(const float *src, float *dst, float *sums, int n)
{
    __shared__ float buf[WHOLE];
    const int a = blockIdx.x * WHOLE + threadIdx.x;
    const int b = a + HALF;
    buf[threadIdx.x] = a >= n ? 0.f : src[a];
    buf[threadIdx.x + HALF] = b >= n ? 0.f : src[b];

    go_up(buf);
    go_down(buf);
    __syncthreads();

    if (a < n)
        dst[a] = buf[threadIdx.x];
    if (b < n)
        dst[b] = buf[threadIdx.x + HALF];
    if (threadIdx.x == 0 && sums)
        sums[blockIdx.x] = buf[WHOLE - 1];
}

__global__ void spread(float *dst, const float *sums, int n)
{
    const float add = sums[blockIdx.x];
    const int a = (blockIdx.x + 1) * WHOLE + threadIdx.x;
    if (a < n)
        dst[a] += add;
    if (a + HALF < n)
        dst[a + HALF] += add;
}

void solve(const float *in, float *out, int n)
{
    if (n > WHOLE)
    {
        const int nb = (n - 1) / WHOLE + 1;
        float *sums = nullptr;
        must(cudaMalloc(&sums, 2 * nb * sizeof(float)));
        tree_scan<<<nb, HALF>>>(in, out, sums, n);
        must(cudaGetLastError());
        solve(sums, &sums[nb], nb);
        spread<<<nb - 1, HALF>>>(out, &sums[nb], n);
        must(cudaDeviceSynchronize());
        must(cudaFree(sums));
    }
    else
    {
        /* fits in one block */
        tree_scan<<<1, HALF>>>(in, out, nullptr, n);
        must(cudaGetLastError());
    }
}
