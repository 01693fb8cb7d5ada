#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define T 16

__constant__ float weights[SIDE][SIDE];

// shared memory if we have it, otherwise global, otherwise zero
float neighbour(float sh[T][T], const float *img, int ly, int lx, int y, int x, int w, int h)
{
    float v = 0;
    if (ly >= 0 && ly < T && lx >= 0 && lx < T) {
        v = sh[ly][lx];
    } else if (y >= 0 && y < h && x >= 0 && x < w) {
        v = img[y * w + x];
    }
    return v;
}

__global__ void filterKernel(const float *img, float *res, int w, int h)
{
    __shared__ float sh[T][T];
    int lx = threadIdx.x;
    int ly = threadIdx.y;
    int x = blockIdx.x * T + lx;
    int y = blockIdx.y * T + ly;
    int active = x < w && y < h;

    sh[ly][lx] = active ? img[y * w + x] : 0;
    __syncthreads();
    if (!active) {
        return;
    }

    // 25 taps
    float sum = 0;
    for (int dy = -RADIUS; dy < RADIUS + 1; dy++) {
        for (int dx = -RADIUS; dx < RADIUS + 1; dx++) {
            sum += neighbour(sh, img, ly + dy, lx + dx, y + dy, x + dx, w, h) * weights[RADIUS + dy][RADIUS + dx];
        }
    }
    res[y * w + x] = sum;
}

void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    cudaMemcpyToSymbol(weights, filter, SIDE * SIDE * sizeof(*filter));
    dim3 grid(ceil(width / (double)T), ceil(height / (double)T));
    dim3 block(T, T);
    filterKernel<<<grid, block>>>(image, out, width, height);
    cudaDeviceSynchronize();
}
