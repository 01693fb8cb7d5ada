#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define ROWS 4 // output rows per thread

__constant__ float taps[SIDE][SIDE];

// Each thread makes a short column of outputs. Every pixel it loads is
// used for up to ROWS of them, so 40 loads for 4 outputs instead of 100.
__global__ void conv_strip(const float *__restrict__ img, float *__restrict__ dst, int w, int h)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int ytop = blockIdx.y * ROWS;
    if (x >= w) return;

    float acc[ROWS] = {};
    #pragma unroll
    for (int line = 0; line < ROWS + SIDE - 1; line++) {
        int sy = ytop + line - RADIUS;
        if (sy < 0 || sy >= h) continue;
        #pragma unroll
        for (int j = 0; j < SIDE; j++) {
            int sx = x + j - RADIUS;
            float p = (sx >= 0 && sx < w) ? img[sy * w + sx] : 0.f;
            #pragma unroll
            for (int o = 0; o < ROWS; o++)
                if (line - o >= 0 && line - o < SIDE) acc[o] += taps[line - o][j] * p;
        }
    }
    for (int o = 0; o < ROWS && ytop + o < h; o++)
        dst[(ytop + o) * w + x] = acc[o];
}

void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    cudaMemcpyToSymbol(taps, filter, sizeof taps);
    dim3 g((width + 63) / 64, (height + ROWS - 1) / ROWS);
    conv_strip<<<g, 64>>>(image, out, width, height);
}
