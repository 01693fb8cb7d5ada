#include <float.h>
#include <stdio.h>
#define BLOCK 256

__device__ float reduceMax(float *sm, float x) {
  int tid = threadIdx.x;
  sm[tid] = x;
  __syncthreads();
  for (int s = blockDim.x/2; s >= 1; s = s/2) {
    if (tid < s) sm[tid] = fmaxf(sm[tid], sm[tid+s]);
    __syncthreads();
  }
  return sm[0];
}

__device__ void showRow(const float *p, int len) {
  if (threadIdx.x != 0) return;
  for (int k = 0; k < len; k++) printf("%.3f ", p[k]);
  printf("\n");
}

__device__ float reduceAdd(float *sm, float x) {
  int tid = threadIdx.x;
  sm[tid] = x;
  __syncthreads();
  for (int s = blockDim.x/2; s >= 1; s = s/2) {
    if (tid < s) sm[tid] = sm[tid] + sm[tid+s];
    __syncthreads();
  }
  return sm[0];
}

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
  __shared__ float smMax[BLOCK];
  __shared__ float smAdd[BLOCK]; // second array = no race
  const float *row = in + blockIdx.x * width;
  float *res = out + blockIdx.x * width;
  int rows = gridDim.x;
  float eps = 1e-30f;

  float tmp = -FLT_MAX;
  for (int c = threadIdx.x; c < width; c += blockDim.x) {
    if (row[c] > tmp) tmp = row[c];
  }
  float mx = reduceMax(smMax, tmp);
  if (0) showRow(row, width);

  tmp = 0;
  for (int c = threadIdx.x; c < width; c += blockDim.x) {
    res[c] = expf(row[c] - mx);
    tmp += res[c];
  }
  float den = reduceAdd(smAdd, tmp);

  for (int c = threadIdx.x; c < width; c += blockDim.x) {
    res[c] = res[c] / den;
  }
}
