//! verdict: failed
//! finding: api-error
//! why: old books pass the symbol's name in quotes, which CUDA 5 removed
__constant__ float M[25];

__global__ void apply(const float *image, float *out, int width, int height)
{
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int k = 0; k < 25; k++) {
        int r = y + k / 5 - 2, c = x + k % 5 - 2;
        if (r >= 0 && r < height && c >= 0 && c < width) sum += M[k] * image[r * width + c];
    }
    out[y * width + x] = sum;
}

void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    cudaMemcpyToSymbol("M", filter, 25 * sizeof(float)); //! here
    apply<<<dim3((width + 15) / 16, (height + 15) / 16), dim3(16, 16)>>>(image, out, width, height);
}
