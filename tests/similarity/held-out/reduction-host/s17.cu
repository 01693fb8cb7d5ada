#include "solve.h"
#include <cstdio>

const int B = 256;

__global__ void block_sums(const float *in, float *sums, int n)
{
    __shared__ float part[B];
    const int t = threadIdx.x, i = blockIdx.x * B + t;

    float v = 0;
    if (i < n) v = in[i];
    part[t] = v;

    for (int alive = B; alive > 1; alive >>= 1) {
        __syncthreads();
        // the front half takes from the back, mirrored
        if (t < alive / 2) part[t] += part[alive - 1 - t];
    }
    if (t == 0) sums[blockIdx.x] = part[0];
}

__global__ void finish(const float *sums, int count, float *out)
{
    for (int b = 0; b < count; ++b) *out += sums[b];
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    const int count = (n + B - 1) / B;
    float *sums;
    cudaMalloc(&sums, sizeof(float) * count);
    block_sums<<<count, B>>>(in, sums, n);
    finish<<<1, 1>>>(sums, count, out);
    cudaFree(sums);
}

int main()
{
    float h[1000], *d, result = 0;
    for (int i = 0; i < 1000; ++i) h[i] = 0.125f;
    cudaMalloc(&d, 1001 * sizeof(float));
    cudaMemset(d, 0, 1001 * sizeof(float));
    cudaMemcpy(d, h, sizeof(h), cudaMemcpyHostToDevice);
    solve(d, d + 1000, 1000);
    cudaMemcpy(&result, d + 1000, sizeof(float), cudaMemcpyDeviceToHost);
    std::printf("%g (expected 125)\n", result);
}
