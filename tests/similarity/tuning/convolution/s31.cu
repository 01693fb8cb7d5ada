#include <cstdio>

#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define IN_TILE 32
#define OUT_TILE (IN_TILE - 2 * RADIUS)

__constant__ float F_c[SIDE][SIDE];

// The block is as large as the INPUT tile. Threads on the rim only load.
__global__ void conv_tiled_kernel(const float* N, float* P, int width, int height) {
    __shared__ float N_s[IN_TILE][IN_TILE];
    int col = blockIdx.x*OUT_TILE + threadIdx.x - RADIUS;
    int row = blockIdx.y*OUT_TILE + threadIdx.y - RADIUS;
    bool inImage = row >= 0 && row < height && col >= 0 && col < width;

    if (inImage) {
        N_s[threadIdx.y][threadIdx.x] = N[row*width + col];
    } else {
        N_s[threadIdx.y][threadIdx.x] = 0.0f;   // ghost cell
    }
    __syncthreads();

    int tileCol = threadIdx.x - RADIUS;
    int tileRow = threadIdx.y - RADIUS;
    if (inImage && tileCol >= 0 && tileCol < OUT_TILE && tileRow >= 0 && tileRow < OUT_TILE) {
        float Pvalue = 0.0f;
        for (int fRow = 0; fRow < SIDE; fRow++) {
            for (int fCol = 0; fCol < SIDE; fCol++) {
                Pvalue += F_c[fRow][fCol]*N_s[tileRow + fRow][tileCol + fCol];
            }
        }
        P[row*width + col] = Pvalue;
    }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    cudaMemcpyToSymbol(F_c, filter, sizeof(F_c));

    dim3 dimBlock(IN_TILE, IN_TILE, 1);
    dim3 dimGrid((width - 1)/OUT_TILE + 1, (height - 1)/OUT_TILE + 1, 1);
    conv_tiled_kernel<<<dimGrid, dimBlock>>>(image, out, width, height);

    cudaError_t err = cudaDeviceSynchronize();
    if (err != cudaSuccess) {
        printf("kernel failed: %s\n", cudaGetErrorString(err));
    }
}
