#include "solve.h"

const int SPAN = 64; // elements per thread

__global__ void write_prefix(const float *arr, const float *offs, float *dst, int n, int pieces) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id >= pieces) return;
    float acc = id == 0 ? 0 : offs[id - 1];
    int stop = min(n, (id + 1) * SPAN);
    for (int j = id * SPAN; j < stop; j++) {
        acc += arr[j];
        dst[j] = acc;
    }
}

// No shared memory, so no races. Every thread just owns a chunk.
__global__ void piece_total(const float *arr, float *tot, int n, int pieces) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id >= pieces) return;
    float acc = 0;
    int stop = min(n, (id + 1) * SPAN);
    for (int j = id * SPAN; j < stop; j++) acc += arr[j];
    tot[id] = acc;
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n) {
    float *offs = nullptr, *tot = nullptr;
    int pieces = (n + SPAN - 1) / SPAN;
    int nblocks = (pieces + 127) / 128;
    if (pieces > 1) {
        cudaMalloc(&offs, pieces * 4);
        cudaMalloc(&tot, pieces * 4);
        piece_total<<<nblocks, 128>>>(in, tot, n, pieces);
        solve(tot, offs, pieces);
    }
    write_prefix<<<nblocks, 128>>>(in, offs, out, n, pieces);
    cudaFree(offs);
    cudaFree(tot); // freeing null is allowed
}
