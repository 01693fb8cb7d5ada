#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

__constant__ float K[SIDE * SIDE];

// Instead of testing every tap, clip the loop bounds once.
__global__ void filterImage(const float *I, float *O, int W, int H)
{
    const int u = blockIdx.x * 32 + threadIdx.x;
    const int v = blockIdx.y * 4 + threadIdx.y;
    if (u < W && v < H)
    {
        const int top = max(v - RADIUS, 0), bottom = min(v + RADIUS, H - 1);
        const int left = max(u - RADIUS, 0), right = min(u + RADIUS, W - 1);

        float s = 0.f;
        for (int r = top; r <= bottom; ++r)
        {
            const int krow = (r - v + RADIUS) * SIDE;
            for (int c = left; c <= right; ++c)
                s += K[krow + c - u + RADIUS] * I[r * W + c];
        }
        O[v * W + u] = s;
    }
}

void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    cudaMemcpyToSymbol(K, filter, sizeof(float[SIDE * SIDE]));
    filterImage<<<dim3((width + 31) / 32, (height + 3) / 4), dim3(32, 4)>>>(image, out, width, height);
}
