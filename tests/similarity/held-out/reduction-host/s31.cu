#include "solve.h"

// Write the kernels that you need here.
__global__ float blockSum(const float *in, int n)
{
  __shared__ float nums[256];
  int t = threadIdx.x;
  int pos = 256 * blockIdx.x + t;
  if (pos < n)
    nums[t] = in[pos];
  __syncthreads();

  for (int step = 128; step >= 1; step = step / 2)
  {
    if (t < step && pos + step < n)
      nums[t] += nums[t + step];
    __syncthreads();
  }
  return nums[0];
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    // Launch them, so that out[0] ends up as the sum of in.
  float sum = 0;
  int count = n / 256;
  if (count * 256 < n) count += 1;
  sum += blockSum<<<count, 256>>>(in, n);
  cudaMemcpy(out, sum, sizeof(float), cudaMemcpyHostToDevice);
}
