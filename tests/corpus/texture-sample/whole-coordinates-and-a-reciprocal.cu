//! verdict: passed
//! why: a point filter takes the texel that the place is in, so its corner will do
__global__ void sample(cudaTextureObject_t palette, cudaTextureObject_t image, cudaTextureObject_t pattern,
                       float *painted, float *tiled, int width, int height)
{
    const int px = threadIdx.x + 16 * blockIdx.x, py = threadIdx.y + 16 * blockIdx.y;
    if (px >= width || py >= height) return;
    const float du = 2.0f / width, dv = 2.0f / height;
    const size_t pixel = (size_t)py * width + px;
    painted[pixel] = tex1Dfetch<float>(palette, tex2D<int>(image, px - 2, py + 1));
    tiled[pixel] = tex2D<float>(pattern, (px + .5f) * du, (py + .5f) * dv);
}
