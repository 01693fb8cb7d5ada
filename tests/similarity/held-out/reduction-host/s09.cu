#include "solve.h"

#define NB 128
#define NT 128

__device__ float stage[NB];

__device__ float tree(float mine)
{
    __shared__ float s[NT];
    s[threadIdx.x] = mine;
    __syncthreads();
    if (threadIdx.x < 64) s[threadIdx.x] += s[threadIdx.x + 64];
    __syncthreads();
    if (threadIdx.x < 32) s[threadIdx.x] += s[threadIdx.x + 32];
    __syncthreads();
    if (threadIdx.x < 16) s[threadIdx.x] += s[threadIdx.x + 16];
    __syncthreads();
    if (threadIdx.x < 8) s[threadIdx.x] += s[threadIdx.x + 8];
    __syncthreads();
    if (threadIdx.x < 4) s[threadIdx.x] += s[threadIdx.x + 4];
    __syncthreads();
    return s[0] + s[1] + s[2] + s[3];
}

__global__ void first(const float *in, int n)
{
    float a = 0;
    for (int i = blockIdx.x * NT + threadIdx.x; i < n; i += NB * NT) a += in[i];
    a = tree(a);
    if (threadIdx.x == 0) stage[blockIdx.x] = a;
}

__global__ void second(float *out)
{
    float a = tree(stage[threadIdx.x]);
    if (threadIdx.x == 0) *out = a;
}

// always two launches, no malloc
void solve(const float *in, float *out, int n)
{
    first<<<NB, NT>>>(in, n);
    second<<<1, NB>>>(out);
}
