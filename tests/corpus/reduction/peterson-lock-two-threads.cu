//! verdict: passed
//! why: Peterson's lock on sequentially consistent loads and stores orders the two threads' plain additions
#include <cuda/atomic>
using Cell = cuda::atomic_ref<int, cuda::thread_scope_block>;

__device__ float warpSum(float v) {
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffffu, v, d);
  return v;
}
__global__ void reduce(const float *in, float *out, int n) {
  __shared__ float perWarp[8], total;
  __shared__ int wants[2], yields;
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  float v = warpSum(i < n ? in[i] : 0.0f);
  if (t % 32 == 0) perWarp[t / 32] = v;
  if (t == 0) {
    wants[0] = wants[1] = yields = 0;
    total = 0.0f;
  }
  __syncthreads();
  if (t % 128 == 0) {
    int me = t / 128;
    for (int k = 0; k < 4; k++) {
      Cell(wants[me]).store(1);
      Cell(yields).store(me);
      while (Cell(wants[1 - me]).load() && Cell(yields).load() == me) {}
      total += perWarp[4 * me + k];
      Cell(wants[me]).store(0);
    }
  }
  __syncthreads();
  if (t == 0) out[blockIdx.x] = total;
}
