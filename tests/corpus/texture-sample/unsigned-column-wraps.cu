//! verdict: failed
//! finding: wrong-output
//! why: x - 2 is four billion in the first two columns, which clamps to the wrong edge
__global__ void sample(cudaTextureObject_t palette, cudaTextureObject_t image, cudaTextureObject_t pattern,
                       float *painted, float *tiled, int width, int height)
{
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        painted[y * width + x] = tex1Dfetch<float>(palette, tex2D<int>(image, x - 2, y + 1));
        tiled[y * width + x] = tex2D<float>(pattern, 2 * (x + 0.5f) / width, 2 * (y + 0.5f) / height);
    }
}
