#include <iostream>

#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

const int BLOCK_WIDTH = 16;
const int BLOCK_HEIGHT = 16;

// The filter. It is the same for all threads, so it goes in constant memory.
__constant__ float constantFilter[SIDE * SIDE];

// Returns true when the coordinates are inside of the image.
__device__ bool isInside(int column, int row, int width, int height)
{
    bool columnOk = (column >= 0) && (column < width);
    bool rowOk = (row >= 0) && (row < height);
    return columnOk && rowOk;
}

// Each thread computes exactly one output pixel.
__global__ void convolutionKernel(const float *inputImage, float *outputImage, int width, int height)
{
    int outputColumn = blockIdx.x * BLOCK_WIDTH + threadIdx.x;
    int outputRow = blockIdx.y * BLOCK_HEIGHT + threadIdx.y;

    if (isInside(outputColumn, outputRow, width, height))
    {
        // Top left corner of the neighbourhood
        int startColumn = outputColumn - RADIUS;
        int startRow = outputRow - RADIUS;
        float weightedSum = 0.0f;

        for (int filterRow = 0; filterRow < SIDE; filterRow++)
        {
            for (int filterColumn = 0; filterColumn < SIDE; filterColumn++)
            {
                if (isInside(startColumn + filterColumn, startRow + filterRow, width, height))
                {
                    float weight = constantFilter[filterRow * SIDE + filterColumn];
                    float pixel = inputImage[(startRow + filterRow) * width + startColumn + filterColumn];
                    weightedSum = weightedSum + weight * pixel;
                }
            }
        }

        outputImage[outputRow * width + outputColumn] = weightedSum;
    }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    // 1. Copy the filter to constant memory.
    size_t filterBytes = SIDE * SIDE * sizeof(float);
    cudaError_t result = cudaMemcpyToSymbol(constantFilter, filter, filterBytes);
    if (result != cudaSuccess)
    {
        std::cerr << "Could not copy the filter" << std::endl;
        return;
    }

    // 2. Launch a thread for each pixel.
    int blocksAcross = (width + BLOCK_WIDTH - 1) / BLOCK_WIDTH;
    int blocksDown = (height + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT;
    dim3 gridSize(blocksAcross, blocksDown);
    dim3 blockSize(BLOCK_WIDTH, BLOCK_HEIGHT);
    convolutionKernel<<<gridSize, blockSize>>>(image, out, width, height);

    result = cudaDeviceSynchronize();
    if (result != cudaSuccess)
    {
        std::cerr << "The kernel failed" << std::endl;
    }
}
