#include "solve.h"

enum { BLOCK = 128, CHUNK = BLOCK * 2 };

// Write the kernels that you need here.
static __global__ void reducePass(const float* input, float* output, int count) {
    float sum = 0;
    int gid = threadIdx.x + CHUNK * blockIdx.x;
    int tid = threadIdx.x;
    __shared__ float shared[BLOCK];

    if (count > gid) {
        sum = input[gid];
    }
    if (count > gid + BLOCK) {
        sum = sum + input[gid + BLOCK];
    }
    shared[tid] = sum;

    int stride = BLOCK / 2;
    while (stride > 0) {
        __syncthreads();
        if (tid < stride) {
            sum = sum + shared[tid + stride];
            shared[tid] = sum;
        }
        stride >>= 1;
    }
    if (tid == 0) {
        output[blockIdx.x] = sum;
    }
}

// in and out point to the device's memory.
void solve(const float* in, float* out, int n) {
    float* scratch[2];
    int size = (n + CHUNK - 1) / CHUNK;
    cudaMalloc(&scratch[1], size * sizeof(float));
    cudaMalloc(&scratch[0], size * sizeof(float));

    // alternate between the two buffers
    for (int turn = 0; n > CHUNK; turn = 1 - turn) {
        int blocks = (n + CHUNK - 1) / CHUNK;
        reducePass<<<blocks, BLOCK>>>(in, scratch[turn], n);
        n = blocks;
        in = scratch[turn];
    }
    reducePass<<<1, BLOCK>>>(in, out, n);

    cudaFree(scratch[1]);
    cudaFree(scratch[0]);
}
