#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define TILE 16
#define PADDED (TILE + SIDE - 1)

// Declare the constant memory, and write the kernel, here.
__constant__ float mask[SIDE][SIDE];

#define PIXEL(r, c) (((r) >= 0 && (r) < height && (c) >= 0 && (c) < width) ? image[(r) * width + (c)] : 0.0f)

__global__ void convShared(const float *image, float *out, int width, int height)
{
    __shared__ float tile[PADDED][PADDED];
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int col = blockIdx.x * TILE + tx;
    int row = blockIdx.y * TILE + ty;

    /*
     *  +-------+--+
     *  |   A   |B |     A is 16x16, shifted up and left by 2
     *  +-------+--+
     *  |   C   |D |
     *  +-------+--+
     */
    tile[ty][tx] = PIXEL(row - RADIUS, col - RADIUS);                               // A
    if (tx < 2 * RADIUS)
        tile[ty][tx + TILE] = PIXEL(row - RADIUS, col - RADIUS + TILE);                 // B
    if (ty < 2 * RADIUS)
        tile[ty + TILE][tx] = PIXEL(row - RADIUS + TILE, col - RADIUS);                 // C
    if (tx < 2 * RADIUS && ty < 2 * RADIUS)
        tile[ty + TILE][tx + TILE] = PIXEL(row - RADIUS + TILE, col - RADIUS + TILE);       // D
    __syncthreads();

    if (col < width && row < height) {
        float total = 0.0f;
        for (int m = 0; m < SIDE; ++m)
            for (int n = 0; n < SIDE; ++n)
                total += tile[ty + m][tx + n] * mask[m][n];
        out[row * width + col] = total;
    }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    // 1. Copy the filter to constant memory.
    cudaMemcpyToSymbol(mask, filter, sizeof(float) * SIDE * SIDE);

    // 2. Launch a thread for each pixel.
    int nx = (width + TILE - 1) / TILE;
    int ny = (height + TILE - 1) / TILE;
    convShared<<<dim3(nx, ny), dim3(TILE, TILE)>>>(image, out, width, height);
}
