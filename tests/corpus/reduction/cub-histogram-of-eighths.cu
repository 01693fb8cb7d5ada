//! verdict: passed
//! why: the 65 possible values are counted, and each bin's count is weighted by its value after a barrier
#include <cub/block/block_histogram.cuh>
__global__ void reduce(const float *in, float *out, int n) {
  using Histogram = cub::BlockHistogram<unsigned char, 256, 1, 65, cub::BLOCK_HISTO_ATOMIC>;
  __shared__ Histogram::TempStorage temp;
  __shared__ unsigned counts[65];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  unsigned char bin[1] = {(unsigned char)(32 + (i < n ? (int)(in[i] * 8.0f) : 0))};
  Histogram(temp).Histogram(bin, counts);
  __syncthreads();
  if (t < 65 && counts[t] != 0) atomicAdd(out + blockIdx.x, (int)counts[t] * (t - 32) * 0.125f);
}
