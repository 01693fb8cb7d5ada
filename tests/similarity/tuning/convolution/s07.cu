#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define BW 16
#define SW (BW + SIDE - 1)

// Declare the constant memory, and write the kernel, here.
__constant__ float cFilter[SIDE][SIDE];

#define GET(yy, xx) (((yy) >= 0 && (yy) < height && (xx) >= 0 && (xx) < width) ? image[(yy) * width + (xx)] : 0.0f)

__global__ void tiledConv(const float *image, float *out, int width, int height)
{
    __shared__ float sImg[SW][SW];
    int lx = threadIdx.x;
    int ly = threadIdx.y;
    int x = blockIdx.x * BW + lx;
    int y = blockIdx.y * BW + ly;

    /*
     *  +-------+--+
     *  |   A   |B |     A is 16x16, shifted up and left by 2
     *  +-------+--+
     *  |   C   |D |
     *  +-------+--+
     */
    sImg[ly][lx] = GET(y - RADIUS, x - RADIUS);                               // A
    if (lx < 2 * RADIUS)
        sImg[ly][lx + BW] = GET(y - RADIUS, x - RADIUS + BW);                 // B
    if (ly < 2 * RADIUS)
        sImg[ly + BW][lx] = GET(y - RADIUS + BW, x - RADIUS);                 // C
    if (lx < 2 * RADIUS && ly < 2 * RADIUS)
        sImg[ly + BW][lx + BW] = GET(y - RADIUS + BW, x - RADIUS + BW);       // D
    __syncthreads();

    if (x < width && y < height) {
        float accum = 0.0f;
        for (int i = 0; i < SIDE; ++i)
            for (int j = 0; j < SIDE; ++j)
                accum += sImg[ly + i][lx + j] * cFilter[i][j];
        out[y * width + x] = accum;
    }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    // 1. Copy the filter to constant memory.
    cudaMemcpyToSymbol(cFilter, filter, sizeof(float) * SIDE * SIDE);

    // 2. Launch a thread for each pixel.
    int gx = (width + BW - 1) / BW;
    int gy = (height + BW - 1) / BW;
    tiledConv<<<dim3(gx, gy), dim3(BW, BW)>>>(image, out, width, height);
}
