//! verdict: failed
//! finding: data-race
//! why: each warp counts the latch down before it stores its sum, so the latch does not order those stores
#include <cuda/latch>
#include <new>
using Latch = cuda::latch<cuda::thread_scope_block>;

__device__ float warpSum(float v) {
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffffu, v, d);
  return v;
}
__global__ void reduce(const float *in, float *out, int n) {
  __shared__ __align__(8) char bytes[sizeof(Latch)];
  __shared__ float perWarp[8];
  Latch *done = reinterpret_cast<Latch *>(bytes);
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t == 0) new (done) Latch(8);
  if (t < 8) perWarp[t] = 0.0f;
  __syncthreads();
  float v = warpSum(i < n ? in[i] : 0.0f);
  if (t % 32 == 0) {
    done->count_down();
    perWarp[t / 32] = v; //! here
  }
  if (t == 224) {
    done->wait();
    float sum = 0.0f;
    for (int w = 0; w < 8; w++) sum += perWarp[w]; //! here
    out[blockIdx.x] = sum;
  }
}
