#include "solve.h"

// Reduce first, scan afterwards: out is written only once.

#define W 1024

__global__ void block_totals(const float *v, int n, float *totals)
{
    __shared__ float red[W];
    int tx = threadIdx.x, at = blockIdx.x * W + tx;
    red[tx] = at < n ? v[at] : 0.f;
    for (int h = W / 2; h; h /= 2) {
        __syncthreads();
        if (tx < h)
            red[tx] += red[tx + h];
    }
    if (tx == 0)
        totals[blockIdx.x] = red[0];
}

// <<<1, 1>>>, exclusive
__global__ void serial_scan(float *totals, int count)
{
    float acc = 0.f;
    for (float *p = totals; p != totals + count; ++p) {
        float old = *p;
        *p = acc;
        acc += old;
    }
}

// Sklansky: the upper half of each group adds the last value of the lower half.
// That value is not written in the same round, so this works in place.
__global__ void final_scan(const float *v, int n, const float *totals, float *res)
{
    __shared__ float sc[W];
    int tx = threadIdx.x, at = blockIdx.x * W + tx;
    sc[tx] = at < n ? v[at] : 0.f;
    for (int m = 1; m < W; m <<= 1) {
        __syncthreads();
        if (tx & m)
            sc[tx] += sc[(tx & ~(m - 1)) - 1];
    }
    if (at < n)
        res[at] = totals[blockIdx.x] + sc[tx];
}

void solve(const float *in, float *out, int n)
{
    const int count = 1 + (n - 1) / W;
    float *totals = 0;
    if (cudaMalloc(&totals, sizeof(float) * count) != cudaSuccess)
        return;
    block_totals<<<count, W>>>(in, n, totals);
    serial_scan<<<1, 1>>>(totals, count);
    final_scan<<<count, W>>>(in, n, totals, out);
    cudaFree(totals);
}
