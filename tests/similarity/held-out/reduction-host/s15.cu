#include <iostream>
#include "solve.h"

const int W = 256;

__device__ void pairUp(float *s, int t) {
  int d = 1;
  while (d < W) {
    if (!(t % (d * 2))) s[t] = s[t] + s[t + d];
    __syncthreads();
    d <<= 1;
  }
}

__global__ void level(const float *x, float *y, int m) {
  int t = threadIdx.x, g = t + W * blockIdx.x;
  __shared__ float s[W];
  s[t] = 0.0f;
  if (m > g) s[t] = x[g];
  __syncthreads();
  pairUp(s, t);
  if (!t) y[blockIdx.x] = s[0];
}

static bool allocate(float **p, int m) {
  cudaError_t rc = cudaMalloc(p, m * sizeof(float));
  if (rc == cudaSuccess) return true;
  std::cerr << "cudaMalloc: " << cudaGetErrorString(rc) << std::endl;
  return false;
}

// recursion: keep summing the partial sums
void solve(const float *in, float *out, int n) {
  float *y = nullptr;
  int nb = (n + W - 1) / W;
  if (nb != 1) {
    if (!allocate(&y, nb)) return;
    level<<<nb, W>>>(in, y, n);
    solve(y, out, nb);
    cudaFree(y);
  } else {
    level<<<1, W>>>(in, out, n);
  }
}
