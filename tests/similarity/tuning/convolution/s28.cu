#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

__constant__ float weights[SIDE * SIDE];

// Most pixels are nowhere near an edge, so they get a version without ifs.
template <bool CHECKED>
__device__ float gather(const float *centre, int x, int y, int width, int height)
{
    float total = 0;
    for (int i = -RADIUS; i <= RADIUS; ++i) {
        if (CHECKED && (y + i < 0 || y + i >= height)) continue;
        for (int j = -RADIUS; j <= RADIUS; ++j) {
            if (CHECKED && (x + j < 0 || x + j >= width)) continue;
            total += centre[i * width + j] * weights[12 + i * SIDE + j]; // 12 = middle weight
        }
    }
    return total;
}

__global__ void convolve_kernel(int width, int height, const float *image, float *out)
{
    const int x = threadIdx.x + blockIdx.x * blockDim.x, y = threadIdx.y + blockIdx.y * blockDim.y;
    if (x < width && y < height) {
        const int at = y * width + x;
        const int margin = min(min(x, width - 1 - x), min(y, height - 1 - y));
        out[at] = margin >= RADIUS ? gather<false>(image + at, x, y, width, height)
                                   : gather<true>(image + at, x, y, width, height);
    }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    constexpr int B = 16;
    cudaMemcpyToSymbol(weights, filter, sizeof(weights));
    convolve_kernel<<<dim3(1 + (width - 1) / B, 1 + (height - 1) / B), dim3(B, B)>>>(width, height, image, out);
}
