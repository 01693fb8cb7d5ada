//! verdict: failed
//! finding: out-of-bounds or output-not-written or data-race
//! why: a row is width floats long, which shows only where the picture is not square
__global__ void sample(cudaTextureObject_t palette, cudaTextureObject_t image, cudaTextureObject_t pattern,
                       float *painted, float *tiled, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        painted[y * height + x] = tex1Dfetch<float>(palette, tex2D<int>(image, x - 2, y + 1));
        tiled[y * height + x] = tex2D<float>(pattern, 2 * (x + 0.5f) / width, 2 * (y + 0.5f) / height);
    }
}
