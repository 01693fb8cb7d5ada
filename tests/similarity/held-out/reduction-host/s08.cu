#include "solve.h"
#include <numeric>
#include <vector>

// each thread adds one contiguous strip, the CPU adds the strips
__global__ void strips(const float *in, int n, int stripLen, float *stripSum) {
    int me = blockIdx.x * blockDim.x + threadIdx.x;
    const float *p = in + min(me * stripLen, n);
    const float *end = in + min((me + 1) * stripLen, n);
    float s = 0;
    while (p < end) s += *p++;
    stripSum[me] = s;
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n) {
    int blocks = n < 10000 ? 1 : 32;
    int workers = blocks * 32;
    std::vector<float> sums(workers);

    float *d_sums;
    cudaMalloc(&d_sums, workers * sizeof(float));
    strips<<<blocks, 32>>>(in, n, n / workers + 1, d_sums);
    cudaMemcpy(sums.data(), d_sums, workers * sizeof(float), cudaMemcpyDefault);
    cudaFree(d_sums);

    float answer = std::accumulate(sums.begin(), sums.end(), 0.0f);
    cudaMemcpy(out, &answer, sizeof answer, cudaMemcpyDefault);
}
