#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

// 5x5 filter, flattened
__constant__ float mask[25];

// One thread per pixel, 1D launch
__global__ void blur(const float *img, float *res, int w, int h)
{
    int p = threadIdx.x + blockIdx.x * blockDim.x;

    if (p < w * h)
    {
        // recover row and column
        int py = p / w;
        int px = p % w;
        float t = 0;

        for (int k = 0; k < 25; k++)
        {
            int yy = py + k / 5 - 2;
            int xx = px + k % 5 - 2;

            // bounds
            if (yy < 0 || xx < 0)
            {
                continue;
            }
            if (yy >= h || xx >= w)
            {
                continue;
            }

            t += img[yy * w + xx] * mask[k];
        }

        res[p] = t;
    }
}

void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    cudaMemcpyToSymbol(mask, filter, 100);

    int total = width * height;
    blur<<<total / 256 + 1, 256>>>(image, out, width, height);

    // wait for the GPU
    cudaDeviceSynchronize();
}
