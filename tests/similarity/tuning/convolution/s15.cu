#include <cuda_runtime.h>
#include <stdio.h>

#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define BLOCK_SIZE 16

__constant__ float c_weights[SIDE * SIDE];

__global__ void conv_kernel(const float* in, float* out, int w, int h) {
    const int row = blockIdx.y * BLOCK_SIZE + threadIdx.y;
    const int col = blockIdx.x * BLOCK_SIZE + threadIdx.x;

    if (row < h && col < w) {
        float acc = 0.f;
        #pragma unroll
        for (int fy = 0; fy < SIDE; ++fy) {
            const int in_row = row - RADIUS + fy;
            #pragma unroll
            for (int fx = 0; fx < SIDE; ++fx) {
                const int in_col = col - RADIUS + fx;
                // skip the ghost cells
                if (in_row >= 0 && in_col >= 0 && in_row < h && in_col < w) {
                    acc += in[in_row * w + in_col] * c_weights[fy * SIDE + fx];
                }
            }
        }
        out[row * w + col] = acc;
    }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    cudaMemcpyToSymbol(c_weights, filter, sizeof(float) * SIDE * SIDE);

    const dim3 threads(BLOCK_SIZE, BLOCK_SIZE);
    const dim3 blocks((width + threads.x - 1) / threads.x,
                      (height + threads.y - 1) / threads.y);

    // cudaEventRecord(start);
    conv_kernel<<<blocks, threads>>>(image, out, width, height);
    // cudaEventRecord(stop);

    cudaError_t e = cudaGetLastError();
    if (e != cudaSuccess) fprintf(stderr, "%s\n", cudaGetErrorString(e));
}
