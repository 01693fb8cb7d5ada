//! verdict: failed
//! finding: wrong-output
//! says: turned round
//! why: the convolution of a signals course, which subtracts its offsets
__constant__ float h[5][5];

__global__ void apply(const float *image, float *out, int width, int height)
{
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int i = -2; i <= 2; i++)
        for (int j = -2; j <= 2; j++)
            if (y - i >= 0 && y - i < height && x - j >= 0 && x - j < width) sum += h[i + 2][j + 2] * image[(y - i) * width + x - j];
    out[y * width + x] = sum;
}

void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    cudaMemcpyToSymbol(h, filter, sizeof h);
    apply<<<dim3((width + 15) / 16, (height + 15) / 16), dim3(16, 16)>>>(image, out, width, height);
}
