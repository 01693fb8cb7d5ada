#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

// Declare the constant memory, and write the kernel, here.
__constant__ float weights[SIDE][SIDE];

__global__ void convKernel(const float *image, float *out, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    float sum = 0.0f;
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            int r = y + i - RADIUS;
            int c = x + j - RADIUS;
            if (r >= 0 && r < height && c >= 0 && c < width)
                sum += weights[i][j] * image[r * width + c];
        }
    }
    out[y * width + x] = sum;
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    // 1. Copy the filter to constant memory.
    cudaMemcpyToSymbol(weights, filter, SIDE * SIDE * sizeof(float));
    // 2. Launch a thread for each pixel.
    dim3 block(16, 16);
    dim3 grid((width + 15) / 16, (height + 15) / 16);
    convKernel<<<grid, block>>>(image, out, width, height);
}
