#include "solve.h"

const int CHUNK = 64; // elements per thread

// No shared memory, so no races. Every thread just owns a chunk.
__global__ void chunk_sums(const float *data, float *sums, int n, int chunks) {
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    if (c >= chunks) return;
    int end = min(n, (c + 1) * CHUNK);
    float s = 0;
    for (int k = c * CHUNK; k < end; k++) s += data[k];
    sums[c] = s;
}

__global__ void chunk_scan(const float *data, const float *before, float *result, int n, int chunks) {
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    if (c >= chunks) return;
    int end = min(n, (c + 1) * CHUNK);
    float running = c == 0 ? 0 : before[c - 1];
    for (int k = c * CHUNK; k < end; k++) {
        running += data[k];
        result[k] = running;
    }
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n) {
    int chunks = (n + CHUNK - 1) / CHUNK;
    int grid = (chunks + 127) / 128;
    float *sums = nullptr, *before = nullptr;
    if (chunks > 1) {
        cudaMalloc(&sums, chunks * 4);
        cudaMalloc(&before, chunks * 4);
        chunk_sums<<<grid, 128>>>(in, sums, n, chunks);
        solve(sums, before, chunks);
    }
    chunk_scan<<<grid, 128>>>(in, before, out, n, chunks);
    cudaFree(sums); // freeing null is allowed
    cudaFree(before);
}
