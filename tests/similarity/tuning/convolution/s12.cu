#include <cuda_runtime.h>
#include <stdio.h>

#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define DIM 16

__constant__ float filt[SIDE * SIDE];

__global__ void run_filter(const float* src, float* dst, int cols, int rows) {
    const int y = blockIdx.y * DIM + threadIdx.y;
    const int x = blockIdx.x * DIM + threadIdx.x;

    if (y >= rows || x >= cols) return;
    float sum = 0.f;
    #pragma unroll
    for (int i = 0; i < SIDE; i++) {
        const int yy = y - RADIUS + i;
        #pragma unroll
        for (int j = 0; j < SIDE; j++) {
            const int xx = x - RADIUS + j;
            // skip the ghost cells
            if (yy < 0 || xx < 0 || yy >= rows || xx >= cols) continue;
            sum = sum + src[yy * cols + xx] * filt[i * SIDE + j];
        }
    }
    dst[y * cols + x] = sum;
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    cudaMemcpyToSymbol(filt, filter, sizeof(float) * SIDE * SIDE);

    const dim3 bs(DIM, DIM);
    const dim3 gs((width + bs.x - 1) / bs.x,
                  (height + bs.y - 1) / bs.y);

    // cudaEventRecord(start);
    run_filter<<<gs, bs>>>(image, out, width, height);
    // cudaEventRecord(stop);

    cudaError_t status = cudaGetLastError();
    if (cudaSuccess != status) fprintf(stderr, "%s\n", cudaGetErrorString(status));
}
