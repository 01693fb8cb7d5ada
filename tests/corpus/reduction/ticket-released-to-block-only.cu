//! verdict: failed
//! finding: data-race
//! why: the ticket's release has block scope, which does not order a partial before another block's read
#include <cuda/atomic>
__device__ float partials[16384];
__device__ unsigned arrived;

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
  partials[blockIdx.x] = v; //! here
  cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_block);
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> ticket(arrived);
  if (ticket.fetch_add(1, cuda::memory_order_acquire) == gridDim.x - 1) {
    float sum = 0.0f;
    for (unsigned k = 0; k < gridDim.x; k++) sum += partials[k]; //! here
    *out = sum;
    ticket.store(0, cuda::memory_order_relaxed);
  }
}
