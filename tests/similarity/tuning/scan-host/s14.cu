#include "solve.h"
#include <cstdio>

#define WIDTH 256
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)
#define UP(x) ((x + WIDTH - 1) / WIDTH)

// scan with two buffers
__global__ void blockPrefix(const float *a, float *b, float *tail, int size) {
    extern __shared__ float mem[];
    float *front = mem;
    float *back = mem + blockDim.x;
    int g = GLOBAL_ID;
    int t = threadIdx.x;

    front[t] = 0;
    if (g < size) front[t] = a[g];
    __syncthreads();

    for (int s = 1; s < blockDim.x; s <<= 1) {
        if (t < s) back[t] = front[t];
        else back[t] = front[t] + front[lid - s];
        __syncthreads();
        float *sw = front; front = back; back = sw; // swap
    }
    if (g < size) b[g] = front[t];
    if (t == 0) tail[blockIdx.x] = front[blockDim.x - 1];
}

// first block is skipped
__global__ void addTail(float *b, float *tail, int size) {
    int g = GLOBAL_ID;
    if (g < size && g >= blockDim.x) b[g] += tail[blockIdx.x - 1];
}

void solve(const float *in, float *out, int n)
{
    int gridA = UP(n);
    int gridB = UP(gridA);
    int bytes = 2 * WIDTH * sizeof(float);
    float *tA, *tB, *tC;
    cudaMalloc(&tA, gridA * sizeof(float));
    cudaMalloc(&tB, gridB * sizeof(float));
    cudaMalloc(&tC, sizeof(float));

    // going up
    blockPrefix<<<gridA, WIDTH, bytes>>>(in, out, tA, n);
    blockPrefix<<<gridB, WIDTH, bytes>>>(tA, tA, tB, gridA);
    blockPrefix<<<1, WIDTH, bytes>>>(tB, tB, tC, gridB);
    // going down
    addTail<<<gridB, WIDTH>>>(tA, tB, gridA);
    addTail<<<gridA, WIDTH>>>(out, tA, n);

    cudaFree(tA);
    cudaFree(tB);
    cudaFree(tC);
}
