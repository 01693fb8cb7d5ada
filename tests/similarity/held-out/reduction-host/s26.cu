#include "solve.h"

// Fold the array in half again and again. Every launch is one level of the tree.

__global__ void fold(float *x, int keep, int size) {
  int j = threadIdx.x + blockIdx.x * blockDim.x;
  if (j + keep < size) x[j] += x[j + keep];
}

void solve(const float *in, float *out, int n) {
  float *copy;  // not allowed to change in
  cudaMalloc(&copy, 4 * n);
  cudaMemcpy(copy, in, 4 * n, cudaMemcpyDeviceToDevice);

  for (int size = n; size > 1;) {
    int keep = (size + 1) / 2;  // odd sizes: the middle one stays
    fold<<<keep / 256 + 1, 256>>>(copy, keep, size);
    size = keep;
  }

  cudaMemcpy(out, copy, 4, cudaMemcpyDeviceToDevice);
  cudaFree(copy);
}
