#include "solve.h"
#define NT 256

// Kogge-Stone scan of one block. The last thread also saves the block total.
__global__ void prefix_part(const float* in, float* out, float* part, int n) {
  __shared__ float sh[NT];
  int lx = threadIdx.x;
  int gx = blockIdx.x*blockDim.x + lx;
  sh[lx] = (gx<n) ? in[gx] : 0.0f;
  __syncthreads();
  for (int w=1; w<NT; w*=2) {
    float other = 0.0f;
    if (lx>=w) { other = sh[lx-w]; }
    __syncthreads();
    sh[lx] += other;
    __syncthreads();
  }
  if (gx<n) { out[gx] = sh[lx]; }
  if (lx==NT-1) { part[blockIdx.x] = sh[lx]; }
}

__global__ void prefix_join(float* out, const float* part, int n) {
  int gx = blockIdx.x*blockDim.x + threadIdx.x;
  if (blockIdx.x>0 && gx<n) { out[gx] += part[blockIdx.x-1]; }
}

// in and out point to the device's memory.
void solve(const float* in, float* out, int n) {
  int g = (n+NT-1)/NT;
  float* p1;
  cudaMalloc(&p1, g*sizeof(float));
  prefix_part<<<g,NT>>>(in, out, p1, n);
  if (g>1) {
    float* p2;
    cudaMalloc(&p2, g*sizeof(float));
    solve(p1, p2, g);
    prefix_join<<<g,NT>>>(out, p2, n);
    cudaFree(p2);
  }
  cudaFree(p1);
}
