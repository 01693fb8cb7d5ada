//! verdict: failed
//! finding: wrong-output
//! why: the coordinates are worked out in integers, so each is 0 or 1
__global__ void sample(cudaTextureObject_t palette, cudaTextureObject_t image, cudaTextureObject_t pattern,
                       float *painted, float *tiled, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        painted[y * width + x] = tex1Dfetch<float>(palette, tex2D<int>(image, x - 2, y + 1));
        tiled[y * width + x] = tex2D<float>(pattern, (2 * x + 1) / width, (2 * y + 1) / height);
    }
}
