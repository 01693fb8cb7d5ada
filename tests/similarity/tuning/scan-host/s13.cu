#include "solve.h"
#include <numeric>
#include <vector>
#include <stdio.h>

// one warp per block, each warp does 32 rows of 32
#define PER_WARP 1024

__global__ void warpRows(const float *in, float *out, float *sumOf, int n) {
    float soFar = 0;
    int first = blockIdx.x*PER_WARP;
    for (int row = first; row < first+PER_WARP && row < n; row += 32) {
        int e = row + threadIdx.x;
        float x = e < n ? in[e] : 0;
        float y;
        y = __shfl_up_sync(~0u, x, 1);  if (threadIdx.x >= 1)  x += y;
        y = __shfl_up_sync(~0u, x, 2);  if (threadIdx.x >= 2)  x += y;
        y = __shfl_up_sync(~0u, x, 4);  if (threadIdx.x >= 4)  x += y;
        y = __shfl_up_sync(~0u, x, 8);  if (threadIdx.x >= 8)  x += y;
        y = __shfl_up_sync(~0u, x, 16); if (threadIdx.x >= 16) x += y;
        x += soFar;
        if (e < n) out[e] = x;
        soFar = __shfl_sync(~0u, x, 31);
    }
    if (threadIdx.x == 0) sumOf[blockIdx.x] = soFar;
}

__global__ void shift(float *out, const float *by, int n) {
    int e = blockIdx.x*256 + threadIdx.x;
    if (e < n) out[e] += by[e/PER_WARP];
}

void solve(const float *in, float *out, int n) {
    int warps = (n+PER_WARP-1)/PER_WARP;
    float *d;
    cudaMalloc(&d, warps*sizeof(float));
    warpRows<<<warps, 32>>>(in, out, d, n);

    std::vector<float> h(warps+1, 0.f); // h[0] stays 0
    cudaMemcpy(&h[1], d, warps*sizeof(float), cudaMemcpyDeviceToHost);
    std::partial_sum(h.begin(), h.end(), h.begin());
    cudaMemcpy(d, &h[0], warps*sizeof(float), cudaMemcpyHostToDevice);

    shift<<<(n+255)/256, 256>>>(out, d, n);
    cudaFree(d);
}

int main() {
    float t[8] = {3,1,4,1,5,9,2,6}, *a, *b;
    cudaMalloc(&a, sizeof t); cudaMalloc(&b, sizeof t);
    cudaMemcpy(a, t, sizeof t, cudaMemcpyHostToDevice);
    solve(a, b, 8);
    cudaMemcpy(t, b, sizeof t, cudaMemcpyDeviceToHost);
    for (float f : t) printf("%g ", f);
}
