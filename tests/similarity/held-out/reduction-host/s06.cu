#include "solve.h"

// Single launch: the block that finishes last adds up the partial sums.

constexpr unsigned WIDTH = 256, GRID = 64;

struct Workspace {
    float partial[GRID];
    unsigned finished;
};

__global__ void reduce_all(const float *in, float *out, int n, Workspace *ws)
{
    __shared__ float lanes[WIDTH];

    float acc = 0.f;
    for (size_t k = blockIdx.x * WIDTH + threadIdx.x; k < n; k += WIDTH * GRID)
        acc += in[k];

    for (unsigned mask = WIDTH >> 1; mask; mask >>= 1) {
        lanes[threadIdx.x] = acc;
        __syncthreads();
        acc += lanes[threadIdx.x ^ mask];
        __syncthreads();
    }
    if (threadIdx.x != 0)
        return;

    atomicExch(&ws->partial[blockIdx.x], acc);
    __threadfence();  // publish the sum before the ticket
    if (atomicInc(&ws->finished, GRID) == GRID - 1) {
        __threadfence();
        float all = 0.f;
        for (unsigned b = 0; b < GRID; ++b)
            all += atomicAdd(&ws->partial[b], 0.f);
        *out = all;
    }
}

void solve(const float *in, float *out, int n)
{
    Workspace *ws;
    cudaMalloc(&ws, sizeof(Workspace));
    cudaMemset(ws, 0, sizeof(Workspace));
    reduce_all<<<GRID, WIDTH>>>(in, out, n, ws);
    cudaFree(ws);
}
