#include <stdlib.h>
#include <stdio.h>

#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

__constant__ float W[SIDE * SIDE];

inline void stopIfBad(cudaError_t rc, int where)
{
    if (rc) { printf("line %d: %s\n", where, cudaGetErrorName(rc)); exit(rc); }
}
#define TRY(x) stopIfBad((x), __LINE__)

// puts the image in the middle of a frame of zeros
__global__ void addBorder(const float *image, float *big, int bigW, int width)
{
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        big[(blockIdx.x + RADIUS) * bigW + c + RADIUS] = image[blockIdx.x * width + c];
}

__global__ void weightedSum(const float *big, int bigW, float *out, int width, int height)
{
    int r = blockDim.y * blockIdx.y + threadIdx.y;
    int c = blockDim.x * blockIdx.x + threadIdx.x;
    if (r >= height || c >= width) return;

    int k = 0;
    float s = 0;
    const float *ptr = big + r * bigW + c;
    for (int i = 0; i < SIDE; i++, ptr += bigW)
        for (int j = 0; j < SIDE; j++)
            s += ptr[j] * W[k++];
    out[r * width + c] = s;
}

void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    TRY(cudaMemcpyToSymbol(W, filter, sizeof(float) * SIDE * SIDE));
    dim3 block(32, 16);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);

    // temporary image with a border
    float *big;
    int bigW = width + 2 * RADIUS;
    size_t size = sizeof(float) * bigW * (height + 2 * RADIUS);
    TRY(cudaMalloc(&big, size));
    TRY(cudaMemset(big, 0, size));

    addBorder<<<height, 128>>>(image, big, bigW, width);
    weightedSum<<<grid, block>>>(big, bigW, out, width, height);
    TRY(cudaPeekAtLastError());
    TRY(cudaFree(big));
}
