// Right, but every weight is one more request to global memory.
#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

__global__ void weigh(const float *image, const float *weights, float *out, int width, int height)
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
    float *weights;
    cudaMalloc(&weights, SIDE * SIDE * sizeof(float));
    cudaMemcpy(weights, filter, SIDE * SIDE * sizeof(float), cudaMemcpyHostToDevice);
    dim3 block(32, 8), grid((width + 31) / 32, (height + 7) / 8);
    weigh<<<grid, block>>>(image, weights, out, width, height);
    cudaFree(weights);
}
