#include "solve.h"

#define B 256

// inclusive scan of s[0..B), all threads must call
__device__ void scan_shared(float *s)
{
    for (int k = 1; k < B; k *= 2) {
        __syncthreads();
        float x = threadIdx.x >= k ? s[threadIdx.x - k] : 0;
        __syncthreads();
        s[threadIdx.x] += x;
    }
    __syncthreads();
}

__global__ void phase1(const float *in, float *out, float *tot, int n)
{
    __shared__ float s[B];
    int i = B * blockIdx.x + threadIdx.x;
    s[threadIdx.x] = i < n ? in[i] : 0;
    scan_shared(s);
    if (i < n) out[i] = s[threadIdx.x];
    if (!threadIdx.x) tot[blockIdx.x] = s[B - 1];
}

// a single block walks over the totals and carries the sum along
__global__ void phase2(float *tot, int m)
{
    __shared__ float s[B];
    float carry = 0;
    for (int start = 0; start < m; start += B) {
        int i = start + threadIdx.x;
        s[threadIdx.x] = i < m ? tot[i] : 0;
        scan_shared(s);
        if (i < m) tot[i] = carry + s[threadIdx.x];
        carry += s[B - 1];
        __syncthreads();
    }
}

__global__ void phase3(float *out, const float *tot, int n)
{
    int i = B * blockIdx.x + threadIdx.x;
    if (i < n && blockIdx.x) out[i] += tot[blockIdx.x - 1];
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    int m = (n + B - 1) / B;
    float *tot;
    cudaMalloc(&tot, m * sizeof(float));
    phase1<<<m, B>>>(in, out, tot, n);
    phase2<<<1, B>>>(tot, m);
    phase3<<<m, B>>>(out, tot, n);
    cudaFree(tot);
}
