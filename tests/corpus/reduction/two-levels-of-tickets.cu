//! verdict: passed
//! why: the last block of each group of 16 sums the group, the last group sums the groups, and a fence precedes each ticket
__device__ float ofBlock[16384], ofGroup[1024];
__device__ unsigned blocksIn[1024], groupsIn;

// The sum of the block's elements, valid in thread 0.
__device__ float blockSum(const float *in, int n) {
  __shared__ float perWarp[8];
  int i = blockIdx.x * 256 + threadIdx.x;
  float v = i < n ? in[i] : 0.0f;
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffffu, v, d);
  if (threadIdx.x % 32 == 0) perWarp[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x == 0)
    for (int w = 1; w < 8; w++) v += perWarp[w];
  return v;
}
__global__ void reduce(const float *in, float *out, int n) {
  float v = blockSum(in, n);
  if (threadIdx.x != 0) return;
  unsigned group = blockIdx.x / 16, groups = (gridDim.x + 15) / 16;
  unsigned members = min(16u, gridDim.x - group * 16);
  ofBlock[blockIdx.x] = v;
  __threadfence();
  if (atomicInc(&blocksIn[group], members - 1) != members - 1) return;
  __threadfence();
  v = 0.0f;
  for (unsigned k = 0; k < members; k++) v += ofBlock[group * 16 + k];
  ofGroup[group] = v;
  __threadfence();
  if (atomicInc(&groupsIn, groups - 1) != groups - 1) return;
  __threadfence();
  v = 0.0f;
  for (unsigned g = 0; g < groups; g++) v += ofGroup[g];
  *out = v;
}
