#include "solve.h"

// Pairwise recursion from the algorithms lecture:
//   halve the array by adding neighbours, scan that, then fill the gaps.

__global__ void contract(const float *x, float *half, int pairs) {
  int p = threadIdx.x + blockDim.x * blockIdx.x;
  if (p < pairs) half[p] = x[2*p] + x[2*p+1];
}

__global__ void expand(const float *x, const float *half, float *y, int n) {
  int p = threadIdx.x + blockDim.x * blockIdx.x;
  if (p >= n) return;
  if (p == 0)      y[p] = x[0];
  else if (p & 1)  y[p] = half[p/2];
  else             y[p] = half[p/2 - 1] + x[p];
}

inline int nb(int work) { return (work + 255) >> 8; }

void solve(const float *in, float *out, int n) {
  if (n == 1) {
    cudaMemcpy(out, in, sizeof(float), cudaMemcpyDeviceToDevice);
    return;
  }
  int pairs = n / 2;
  float *h, *hs;
  cudaMalloc(&h,  pairs * sizeof(float));
  cudaMalloc(&hs, pairs * sizeof(float));
  contract<<<nb(pairs), 256>>>(in, h, pairs);
  solve(h, hs, pairs);
  expand<<<nb(n), 256>>>(in, hs, out, n);
  cudaFree(hs);
  cudaFree(h);
}
