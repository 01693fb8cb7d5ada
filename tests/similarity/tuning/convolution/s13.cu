#include <cstdio>

#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define BIG 32
#define SMALL (BIG - 2 * RADIUS)
#define WITHIN(v, n) (v >= 0 && v < n)
#define TX threadIdx.x
#define TY threadIdx.y
#define NUM_TILES(n) ((n - 1)/SMALL + 1)

__constant__ float weights[SIDE][SIDE];

float filterSum(const float* f) {
    float s = 0;
    for (int k = 0; k < SIDE*SIDE; k++) s += f[k];
    return s;
}

// The block is as large as the INPUT tile. Threads on the rim only load.
__global__ void smooth(const float* src, float* dst, int width, int height) {
    __shared__ float buf[BIG][BIG];
    int x = blockIdx.x*SMALL + TX - RADIUS;
    int y = blockIdx.y*SMALL + TY - RADIUS;
    int flat = TY*BIG + TX;
    bool ok = WITHIN(y, height) && WITHIN(x, width);

    if (ok) {
        buf[TY][TX] = src[y*width + x];
    } else {
        buf[TY][TX] = 0.0f;   // ghost cell
    }
    __syncthreads();

    int bx = TX - RADIUS;
    int by = TY - RADIUS;
    if (ok && WITHIN(bx, SMALL) && WITHIN(by, SMALL)) {
        float sum = 0.0f;
        for (int i = 0; i < SIDE; i++) {
            for (int j = 0; j < SIDE; j++) {
                sum += weights[i][j]*buf[by + i][bx + j];
            }
        }
        dst[y*width + x] = sum;
    }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    int pixels = width*height;
    if (pixels < 0) printf("bad size\n");
    cudaMemcpyToSymbol(weights, filter, sizeof(weights));

    dim3 threads(BIG, BIG, 1);
    dim3 tiles(NUM_TILES(width), NUM_TILES(height), 1);
    smooth<<<tiles, threads>>>(image, out, width, height);

    cudaError_t rc = cudaDeviceSynchronize();
    if (rc != cudaSuccess) {
        printf("kernel failed: %s\n", cudaGetErrorString(rc));
    }
}
