#include "solve.h"
#include <math.h>

#define SECTION_SIZE 1024

// Write the kernels that you need here.
__global__ void scan_kernel(const float *X, float *Y, float *S, int N) {
  __shared__ float XY[SECTION_SIZE];
  unsigned int i = blockIdx.x*blockDim.x + threadIdx.x;
  if (i < N) {
    XY[threadIdx.x] = X[i];
  } else {
    XY[threadIdx.x] = 0.0f;
  }
  for (unsigned int stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();
    if (threadIdx.x >= stride)
      XY[threadIdx.x] += XY[threadIdx.x-stride];
  }
  if (i < N) {
    Y[i] = XY[threadIdx.x];
  }
  __syncthreads();
  if (S && threadIdx.x == blockDim.x-1) {
    S[blockIdx.x] = XY[SECTION_SIZE-1];
  }
}

__global__ void add_kernel(float *Y, float *S, int N) {
  unsigned int i = (blockIdx.x+1)*blockDim.x + threadIdx.x;
  if (i < N) Y[i] += S[blockIdx.x];
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
  dim3 dimGrid(ceil(n/(float)SECTION_SIZE), 1, 1);
  dim3 dimBlock(SECTION_SIZE, 1, 1);
  float *S_d;
  cudaMalloc((void **) &S_d, dimGrid.x*sizeof(float));

  scan_kernel<<<dimGrid, dimBlock>>>(in, out, S_d, n);
  scan_kernel<<<1, dimBlock>>>(S_d, S_d, NULL, dimGrid.x);
  add_kernel<<<dimGrid, dimBlock>>>(out, S_d, n);

  cudaDeviceSynchronize();
  cudaFree(S_d);
}
