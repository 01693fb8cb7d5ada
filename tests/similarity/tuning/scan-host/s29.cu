#include "solve.h"

// Write the kernels that you need here.

const int T = 1024;

__global__ void block_scan(const float *in, float *out, int n, float *totals)
{
    __shared__ float s[T];
    const int t = threadIdx.x, i = blockIdx.x * T + t;
    if (i < n) s[t] = in[i];
    else s[t] = 0.f;

    for (int d = 1; d < T; d <<= 1) {
        __syncthreads();
        const float sum = t >= d ? s[t] + s[t - d] : s[t];
        __syncthreads();  // everyone has read before anyone writes
        s[t] = sum;
    }
    if (totals && t == T - 1) totals[blockIdx.x] = s[t];
    if (i < n) out[i] = s[t];
}

__global__ void add_totals(float *out, int n, const float *totals)
{
    __shared__ float before;
    if (threadIdx.x == 0) before = blockIdx.x ? totals[blockIdx.x - 1] : 0.f;
    __syncthreads();
    const int i = blockIdx.x * T + threadIdx.x;
    if (i < n) out[i] += before;
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    const int blocks = (n + T - 1) / T;
    if (blocks == 1) {
        block_scan<<<1, T>>>(in, out, n, nullptr);
    } else {
        float *totals;
        cudaMalloc(&totals, blocks * sizeof(float));
        block_scan<<<blocks, T>>>(in, out, n, totals);
        solve(totals, totals, blocks);  // same problem, shorter array
        add_totals<<<blocks, T>>>(out, n, totals);
        cudaFree(totals);
    }
}
