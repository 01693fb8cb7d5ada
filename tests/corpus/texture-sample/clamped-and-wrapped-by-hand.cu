//! verdict: passed
//! why: doing the texture's work for it changes nothing, and the fetches may give their result through a pointer
__global__ void sample(cudaTextureObject_t palette, cudaTextureObject_t image, cudaTextureObject_t pattern,
                       float* painted, float* tiled, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int entry;
  tex2D(&entry, image, max(x - 2, 0) + 0.5f, min(y + 1, height - 1) + 0.5f);
  float u = (2 * x + 1.0) / width, v = (2 * y + 1.0) / height;
  float blend = tex2D<float>(pattern, u - floorf(u), v - floorf(v));
  if (x < width && y < height) {
    tex1Dfetch(&painted[x + y * width], palette, entry);
    tiled[x + y * width] = blend;
  }
}
