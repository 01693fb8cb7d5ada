#include "solve.h"
#include <stdio.h>

__device__ float clampValue(float v, float lo, float hi) {
    return fminf(fmaxf(v, lo), hi);
}

__global__ void scanPass(const float* prev, float* next, int n, int dist) {
    int tid = blockDim.x * blockIdx.x + threadIdx.x;
    int lane = threadIdx.x % 32;
    if (tid >= n) {
        return;
    }
    next[tid] = tid < dist ? prev[tid]
                           : prev[tid] + prev[tid - dist];
}

void solve(const float* in, float* out, int n) {
    const bool verbose = false;
    size_t sz = sizeof(float) * n;
    int passes = 0;

    // two work arrays
    float *bufA, *bufB;
    cudaMalloc(&bufA, sz);
    cudaMalloc(&bufB, sz);
    cudaMemcpy(bufA, in, sz, cudaMemcpyDeviceToDevice);

    // the distance doubles in each pass
    for (int dist = 1; dist < n; dist += dist) {
        scanPass<<<(n + 511) / 512, 512>>>(bufA, bufB, n, dist);
        passes++;
        float* hold = bufA; bufA = bufB; bufB = hold;
    }
    if (verbose) {
        printf("%d passes for %d elements\n", passes, n);
    }

    // the answer is in bufA
    cudaMemcpy(out, bufA, sz, cudaMemcpyDeviceToDevice);
    cudaFree(bufA);
    cudaFree(bufB);
}
