#include <float.h>
#define BLOCK 256

__device__ float block_max(float *buf, float mine) {
  int i = threadIdx.x;
  buf[i] = mine;
  __syncthreads();
  for (int n = blockDim.x/2; n >= 1; n = n/2) {
    if (i < n) buf[i] = fmaxf(buf[i], buf[i+n]);
    __syncthreads();
  }
  return buf[0];
}

__device__ float block_sum(float *buf, float mine) {
  int i = threadIdx.x;
  buf[i] = mine;
  __syncthreads();
  for (int n = blockDim.x/2; n >= 1; n = n/2) {
    if (i < n) buf[i] = buf[i] + buf[i+n];
    __syncthreads();
  }
  return buf[0];
}

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
  __shared__ float partial[BLOCK];
  __shared__ float partial2[BLOCK]; // second array = no race
  const float *row = in + blockIdx.x * width;
  float *orow = out + blockIdx.x * width;

  float v = -FLT_MAX;
  for (int j = threadIdx.x; j < width; j += blockDim.x) {
    if (row[j] > v) v = row[j];
  }
  float top = block_max(partial, v);

  v = 0;
  for (int j = threadIdx.x; j < width; j += blockDim.x) {
    orow[j] = expf(row[j] - top);
    v += orow[j];
  }
  float total = block_sum(partial2, v);

  for (int j = threadIdx.x; j < width; j += blockDim.x) {
    orow[j] = orow[j] / total;
  }
}
