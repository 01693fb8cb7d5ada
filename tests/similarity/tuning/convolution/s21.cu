#include <stdio.h>

#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

__constant__ float gFilter[SIDE][SIDE];

// Weighted sum of the 5x5 window around (px, py)
__device__ float windowSum(const float *src, int px, int py, int w, int h)
{
    float total = 0.0f;
    int used = 0;
    int m = 0;
    while (m < SIDE) {
        for (int n = 0; n < SIDE; ++n) {
            int sx = px + n - RADIUS;
            int sy = py + m - RADIUS;
            if (sy < 0 || sy >= h || sx < 0 || sx >= w)
                continue;
            total = total + gFilter[m][n] * src[sy * w + sx];
            used++;
        }
        ++m;
    }
    return total;
}

__global__ void filterPixels(const float *src, float *dst, int w, int h)
{
    int py = blockIdx.y * blockDim.y + threadIdx.y;
    int px = blockIdx.x * blockDim.x + threadIdx.x;
    if (px < w && py < h)
        dst[py * w + px] = windowSum(src, px, py, w, h);
}

void printFilter(const float *f)
{
    for (int k = 0; k < SIDE * SIDE; k++)
        printf("%f\n", f[k]);
}

void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    dim3 nBlocks((width + 15) / 16, (height + 15) / 16);
    dim3 nThreads(16, 16);

    // upload the weights, then run
    cudaMemcpyToSymbol(gFilter, filter, SIDE * SIDE * sizeof(float));
    filterPixels<<<nBlocks, nThreads>>>(image, out, width, height);
}
