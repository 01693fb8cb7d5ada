#include "solve.h"
#include <cuda_runtime.h>

#define BS 256
#define GRID_LIMIT 1024

__global__ void reduceArray(const float* src, float* dst, int len) {
    __shared__ float buf[BS];

    // private sum first
    int p = threadIdx.x + blockDim.x * blockIdx.x;
    float mine = 0.0f;
    for (; p < len; p += gridDim.x * blockDim.x) {
        mine = mine + src[p];
    }
    buf[threadIdx.x] = mine;
    __syncthreads();

    // then combine within the block
    int h = BS / 2;
    while (h >= 1) {
        if (h > threadIdx.x)
            buf[threadIdx.x] = buf[threadIdx.x] + buf[threadIdx.x + h];
        __syncthreads();
        h >>= 1;
    }

    if (!threadIdx.x)
        atomicAdd(dst, buf[0]);
}

void solve(const float *in, float *out, int n)
{
    int g = (n + BS - 1) / BS;
    g = g > GRID_LIMIT ? GRID_LIMIT : g;

    reduceArray<<<g, BS>>>(in, out, n);
}
