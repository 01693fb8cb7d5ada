//! verdict: passed
//! why: a binary semaphore orders the plain additions, and a latch orders them before the final read
#include <cuda/latch>
#include <cuda/semaphore>
#include <new>
using Gate = cuda::binary_semaphore<cuda::thread_scope_block>;
using Latch = cuda::latch<cuda::thread_scope_block>;

__device__ float warpSum(float v) {
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffffu, v, d);
  return v;
}
__global__ void reduce(const float *in, float *out, int n) {
  __shared__ __align__(8) char gateBytes[sizeof(Gate)];
  __shared__ __align__(8) char latchBytes[sizeof(Latch)];
  __shared__ float total;
  Gate *gate = reinterpret_cast<Gate *>(gateBytes);
  Latch *done = reinterpret_cast<Latch *>(latchBytes);
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t == 0) {
    new (gate) Gate(1);
    new (done) Latch(8);
    total = 0.0f;
  }
  __syncthreads();
  float v = warpSum(i < n ? in[i] : 0.0f);
  if (t % 32 == 0) {
    gate->acquire();
    total += v;
    gate->release();
    done->count_down();
  }
  if (t == 77) {
    done->wait();
    out[blockIdx.x] = total;
  }
}
