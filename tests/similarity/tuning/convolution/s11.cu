#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define O_TILE_WIDTH 12
#define BLOCK_WIDTH (O_TILE_WIDTH + SIDE - 1)

// Declare the constant memory, and write the kernel, here.
__constant__ float Mc[SIDE * SIDE];

__global__ void convolution2D(const float *in, float *out, int height, int width)
{
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int row_o = blockIdx.y * O_TILE_WIDTH + ty;
    int col_o = blockIdx.x * O_TILE_WIDTH + tx;
    // shift from output to input coordinates
    int row_i = row_o - RADIUS;
    int col_i = col_o - RADIUS;

    __shared__ float Ns[BLOCK_WIDTH][BLOCK_WIDTH];
    Ns[ty][tx] = 0.0f;
    if ((row_i >= 0) && (row_i < height) && (col_i >= 0) && (col_i < width))
        Ns[ty][tx] = in[row_i * width + col_i];

    __syncthreads();

    if (ty >= O_TILE_WIDTH || tx >= O_TILE_WIDTH) return;

    float res = 0.0f;
    for (int p = 0; p < SIDE; p++)
        for (int q = 0; q < SIDE; q++)
            res += Mc[p * SIDE + q] * Ns[p + ty][q + tx];

    if (row_o < height && col_o < width)
        out[row_o * width + col_o] = res;
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    // 1. Copy the filter to constant memory.
    // 2. Launch a thread for each pixel.
    const int maskSize = SIDE * SIDE;
    cudaMemcpyToSymbol(Mc, filter, maskSize * sizeof(float));

    dim3 blk(BLOCK_WIDTH, BLOCK_WIDTH);
    dim3 grd;
    grd.x = (width + BLOCK_WIDTH - 1) / BLOCK_WIDTH;
    grd.y = (height + BLOCK_WIDTH - 1) / BLOCK_WIDTH;
    convolution2D<<<grd, blk>>>(image, out, height, width);
}
