#include "solve.h"

#include <algorithm>

namespace {

constexpr int kBlock = 256;
constexpr int kMaxGrid = 512;

__device__ float WarpSum(float x) {
  for (int delta = warpSize / 2; delta > 0; delta /= 2) x += __shfl_down_sync(0xffffffffu, x, delta);
  return x;
}

__global__ void SumKernel(const float* __restrict__ data, int count, float* total) {
  __shared__ float warp_sums[kBlock / 32];

  float x = 0.f;
  for (int i = blockIdx.x * kBlock + threadIdx.x; i < count; i += gridDim.x * kBlock) x += data[i];

  x = WarpSum(x);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = x;
  __syncthreads();

  if (threadIdx.x < 32) {
    x = WarpSum(threadIdx.x < kBlock / 32 ? warp_sums[threadIdx.x] : 0.f);
    if (threadIdx.x == 0) atomicAdd(total, x);
  }
}

}  // namespace

void solve(const float* in, float* out, int n) {
  const int grid = std::min(kMaxGrid, (n + kBlock - 1) / kBlock);
  SumKernel<<<grid, kBlock>>>(in, n, out);
}
