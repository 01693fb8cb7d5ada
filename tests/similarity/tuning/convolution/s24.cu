#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

// Declare the constant memory, and write the kernel, here.
__global__ void conv(const float *image, float *out, int width, int height) {
    int Row = blockIdx.y * blockDim.y + threadIdx.y;
    int Col = blockIdx.x * blockDim.x + threadIdx.x;
    if (Row < height && Col < width) {
        float pixVal = 0;
        for (int a = -2; a < 3; a++) {
            int curRow = Row + a;
            for (int b = -2; b < 3; b++) {
                int curCol = Col + b;
                if (curRow > -1 && curRow < height && curCol > -1 && curCol < width) {
                    pixVal += image[curRow * width + curCol] * weights[a + 2][b + 2];
                }
            }
        }
        out[Row * width + Col] = pixVal;
    }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    // 1. Copy the filter to constant memory.
    __constant__ float weights[5][5];
    cudaMemcpyToSymbol(weights, filter, sizeof(filter));
    // 2. Launch a thread for each pixel.
    dim3 threadsPerBlock(32, 32);
    dim3 numBlocks(width / 32, height / 32);
    if (width % 32) numBlocks.x++;
    if (height % 32) numBlocks.y++;
    conv<<<numBlocks, threadsPerBlock>>>(image, out, width, height);
}
