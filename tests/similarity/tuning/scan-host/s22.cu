#include "solve.h"

#define TPB 256

// Adds the finished offsets to the output
__global__ void applyOffsets(float *out, const float *offsets, int n)
{
    int idx = TPB * blockIdx.x + threadIdx.x;
    if (idx < n && blockIdx.x) out[idx] += offsets[blockIdx.x - 1];
}

// Turns block sums into offsets
__global__ void makeOffsets(float *offsets, int cnt)
{
    float prev = 0;
    __shared__ float buf[TPB];
    for (int lo = 0; lo < cnt; lo += TPB) {
        int idx = lo + threadIdx.x;
        buf[threadIdx.x] = idx < cnt ? offsets[idx] : 0;
        for (int d = 1; d < TPB; d *= 2) {
            __syncthreads();
            float nb = threadIdx.x >= d ? buf[threadIdx.x - d] : 0;
            __syncthreads();
            buf[threadIdx.x] += nb;
        }
        __syncthreads();
        if (idx < cnt) offsets[idx] = prev + buf[threadIdx.x];
        prev += buf[TPB - 1];
        __syncthreads();
    }
}

// Local prefix sums
__global__ void localPrefix(const float *in, float *out, float *offsets, int n)
{
    int idx = TPB * blockIdx.x + threadIdx.x;
    __shared__ float buf[TPB];
    buf[threadIdx.x] = idx < n ? in[idx] : 0;
    for (int d = 1; d < TPB; d *= 2) {
        __syncthreads();
        float nb = threadIdx.x >= d ? buf[threadIdx.x - d] : 0;
        __syncthreads();
        buf[threadIdx.x] += nb;
    }
    __syncthreads();
    if (!threadIdx.x) offsets[blockIdx.x] = buf[TPB - 1];
    if (idx < n) out[idx] = buf[threadIdx.x];
}

void solve(const float *in, float *out, int n)
{
    float *offsets;
    int cnt = (n + TPB - 1) / TPB;
    cudaMalloc(&offsets, cnt * sizeof(float));
    localPrefix<<<cnt, TPB>>>(in, out, offsets, n);
    makeOffsets<<<1, TPB>>>(offsets, cnt);
    applyOffsets<<<cnt, TPB>>>(out, offsets, n);
    cudaFree(offsets);
}
