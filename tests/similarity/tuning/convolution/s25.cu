#include <stdexcept>
#include <string>

#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

namespace {

constexpr int kTileW = 32;
constexpr int kTileH = 8;
constexpr int kHaloW = kTileW + 2 * RADIUS;
constexpr int kHaloH = kTileH + 2 * RADIUS;

__constant__ float c_filter[SIDE * SIDE];

void Check(cudaError_t status, const char* what) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string(what) + ": " + cudaGetErrorString(status));
  }
}

__global__ void Convolve2D(const float* __restrict__ src, float* __restrict__ dst, int width, int height) {
  __shared__ float patch[kHaloH * kHaloW];
  const int x0 = blockIdx.x * kTileW;
  const int y0 = blockIdx.y * kTileH;

  // 432 cells, 256 threads: treat the patch as a flat array.
  for (int cell = threadIdx.y * kTileW + threadIdx.x; cell < kHaloH * kHaloW; cell += kTileW * kTileH) {
    const unsigned gx = x0 + cell % kHaloW - RADIUS;  // negative wraps to huge
    const unsigned gy = y0 + cell / kHaloW - RADIUS;
    patch[cell] = (gx < width && gy < height) ? src[gy * width + gx] : 0.f;
  }
  __syncthreads();

  const float* window = &patch[threadIdx.y * kHaloW + threadIdx.x];
  float acc = 0.f;
#pragma unroll
  for (int i = 0; i < SIDE; ++i) {
#pragma unroll
    for (int j = 0; j < SIDE; ++j) acc = fmaf(c_filter[i * SIDE + j], window[i * kHaloW + j], acc);
  }

  const int x = x0 + threadIdx.x, y = y0 + threadIdx.y;
  if (x < width && y < height) dst[y * width + x] = acc;
}

}  // namespace

void convolve(const float* image, const float* filter, float* out, int width, int height) {
  Check(cudaMemcpyToSymbol(c_filter, filter, sizeof c_filter), "copy filter");
  const dim3 grid((width + kTileW - 1) / kTileW, (height + kTileH - 1) / kTileH);
  Convolve2D<<<grid, dim3(kTileW, kTileH)>>>(image, out, width, height);
  Check(cudaGetLastError(), "launch");
}
