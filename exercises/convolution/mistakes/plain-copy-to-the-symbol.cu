// Treats the constant array as if it came from cudaMalloc.
#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

__constant__ float weights[SIDE * SIDE];

__global__ void weigh(const float *image, float *out, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    float sum = 0;
    for (int i = 0; i < SIDE; ++i)
        for (int j = 0; j < SIDE; ++j) {
            int row = y + i - RADIUS, column = x + j - RADIUS;
            if (row >= 0 && row < height && column >= 0 && column < width)
                sum += weights[i * SIDE + j] * image[row * width + column];
        }
    out[y * width + x] = sum;
}

void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    cudaMemcpy(weights, filter, sizeof weights, cudaMemcpyHostToDevice);
    dim3 block(32, 8), grid((width + 31) / 32, (height + 7) / 8);
    weigh<<<grid, block>>>(image, out, width, height);
}
