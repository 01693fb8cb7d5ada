#include "solve.h"
#include <cstdio>

#define BS 256
// #define DEBUG

// Write the kernels that you need here.

__global__ void scan(const float *src, float *dst, float *carry, int len) {
    extern __shared__ float smem[];
    float *cur = smem;
    float *nxt = smem + blockDim.x;
    int gid = blockIdx.x * blockDim.x + threadIdx.x;
    int lid = threadIdx.x;

    cur[lid] = 0;
    if (gid < len) cur[lid] = src[gid];
    __syncthreads();

    for (int off = 1; off < blockDim.x; off <<= 1) {
        if (lid < off) nxt[lid] = cur[lid];
        else nxt[lid] = cur[lid] + cur[lid - off];
        __syncthreads();
        float *tmp = cur; cur = nxt; nxt = tmp;
    }
    if (gid < len) dst[gid] = cur[lid];
    if (lid == 0) carry[blockIdx.x] = cur[blockDim.x - 1];
}

__global__ void add(float *dst, float *carry, int len) {
    int gid = blockIdx.x * blockDim.x + threadIdx.x;
    if (gid < len && gid >= blockDim.x) dst[gid] += carry[blockIdx.x - 1];
}

#ifdef DEBUG
void dump(const char *name, float *d, int len) {
    float h[16];
    if (len > 16) len = 16;
    cudaMemcpy(h, d, len * 4, cudaMemcpyDeviceToHost);
    for (int i = 0; i < len; i++) printf("%s[%d] = %g\n", name, i, h[i]);
}
#endif

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    // 256^3 > 4194304 so 3 levels is always enough
    int n1 = (n + BS - 1) / BS;
    int n2 = (n1 + BS - 1) / BS;
    int shm = 2 * BS * sizeof(float);
    float *l1, *l2, *l3;
    cudaMalloc(&l1, n1 * sizeof(float));
    cudaMalloc(&l2, n2 * sizeof(float));
    cudaMalloc(&l3, sizeof(float));

    scan<<<n1, BS, shm>>>(in, out, l1, n);
    scan<<<n2, BS, shm>>>(l1, l1, l2, n1);
    scan<<<1, BS, shm>>>(l2, l2, l3, n2);
    add<<<n2, BS>>>(l1, l2, n1);
    add<<<n1, BS>>>(out, l1, n);
#ifdef DEBUG
    dump("l1", l1, n1);
    dump("out", out, n);
#endif

    cudaFree(l1);
    cudaFree(l2);
    cudaFree(l3);
}
