#include "solve.h"
#include <cstdio>

#define BLOCK_DIM 512
#define COARSE_FACTOR 4

#define cudaCheck(stmt)                                                   \
    do {                                                                  \
        cudaError_t status = stmt;                                        \
        if (status != cudaSuccess) {                                      \
            printf("Failed: %s (%s)\n", #stmt, cudaGetErrorString(status)); \
            return;                                                       \
        }                                                                 \
    } while (0)

// Segmented reduction with thread coarsening
__global__ void CoarsenedSumKernel(const float* input, float* output, unsigned int N) {
    __shared__ float input_s[BLOCK_DIM];
    unsigned int segment = COARSE_FACTOR*2*blockDim.x*blockIdx.x;
    unsigned int t = threadIdx.x;

    float sum = 0.0f;
    for (unsigned int tile = 0; tile < COARSE_FACTOR*2; ++tile) {
        unsigned int i = segment + tile*BLOCK_DIM + t;
        if (i < N) {
            sum += input[i];
        }
    }
    input_s[t] = sum;

    for (unsigned int stride = blockDim.x/2; stride >= 1; stride /= 2) {
        __syncthreads();
        if (t < stride) {
            input_s[t] += input_s[t + stride];
        }
    }
    if (t == 0) {
        atomicAdd(output, input_s[0]);
    }
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    const unsigned int elementsPerBlock = COARSE_FACTOR*2*BLOCK_DIM;
    dim3 dimGrid((n - 1)/elementsPerBlock + 1);
    dim3 dimBlock(BLOCK_DIM);

    cudaCheck(cudaMemset(out, 0, sizeof(float)));
    CoarsenedSumKernel<<<dimGrid, dimBlock>>>(in, out, n);
    cudaCheck(cudaGetLastError());
    cudaCheck(cudaDeviceSynchronize());
}
