#include "solve.h"
#include <cuda_runtime.h>

#define BLOCK_DIM 256
#define COARSE 8
#define SEGMENT (BLOCK_DIM * COARSE)

// Three-phase scan with thread coarsening.
__global__ void coarse_scan_kernel(const float* input, float* output, float* partial, unsigned n) {
    __shared__ float seg_s[SEGMENT];
    __shared__ float ends_s[BLOCK_DIM];
    unsigned seg_start = blockIdx.x * SEGMENT;

    // coalesced load
    for (unsigned j = threadIdx.x; j < SEGMENT; j += BLOCK_DIM) {
        seg_s[j] = (seg_start + j < n) ? input[seg_start + j] : 0.0f;
    }
    __syncthreads();

    // (a) sequential scan of my own piece
    unsigned mine = threadIdx.x * COARSE;
    for (unsigned c = 1; c < COARSE; ++c) {
        seg_s[mine + c] += seg_s[mine + c - 1];
    }
    ends_s[threadIdx.x] = seg_s[mine + COARSE - 1];

    // (b) parallel scan of the ends
    for (unsigned stride = 1; stride <= BLOCK_DIM / 2; stride *= 2) {
        __syncthreads();
        float v;
        if (threadIdx.x >= stride) {
            v = ends_s[threadIdx.x] + ends_s[threadIdx.x - stride];
        }
        __syncthreads();
        if (threadIdx.x >= stride) {
            ends_s[threadIdx.x] = v;
        }
    }
    __syncthreads();

    // (c) add the end before mine while storing
    for (unsigned j = threadIdx.x; j < SEGMENT && seg_start + j < n; j += BLOCK_DIM) {
        unsigned owner = j / COARSE;
        output[seg_start + j] = seg_s[j] + (owner ? ends_s[owner - 1] : 0.0f);
    }
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = ends_s[BLOCK_DIM - 1];
    }
}

__global__ void add_partial_kernel(float* output, const float* partial, unsigned n) {
    if (blockIdx.x == 0) return;
    for (unsigned c = 0; c < COARSE; ++c) {
        unsigned j = blockIdx.x * SEGMENT + c * BLOCK_DIM + threadIdx.x;
        if (j < n) output[j] += partial[blockIdx.x - 1];
    }
}

// 2048 * 2048 = 4194304, so two levels are exactly enough.
void solve(const float *in, float *out, int n)
{
    unsigned segments = (n + SEGMENT - 1) / SEGMENT;
    float* partial_d;
    cudaMalloc((void**)&partial_d, (segments + 1) * sizeof(float));

    coarse_scan_kernel<<<segments, BLOCK_DIM>>>(in, out, partial_d, n);
    coarse_scan_kernel<<<1, BLOCK_DIM>>>(partial_d, partial_d, partial_d + segments, segments);
    add_partial_kernel<<<segments, BLOCK_DIM>>>(out, partial_d, n);

    cudaDeviceSynchronize();
    cudaFree(partial_d);
}
