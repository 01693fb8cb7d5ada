//! verdict: passed
//! why: each warp's last lane waits on an atomic for its turn and hands on a plain running total by release
#include <cuda/atomic>

__device__ int warpScan(int v) {
  for (int d = 1; d < 32; d <<= 1) {
    int below = __shfl_up_sync(0xffffffffu, v, d);
    if ((threadIdx.x & 31) >= d) v += below;
  }
  return v;
}
__global__ void scan(const int *in, int *out, int n) {
  __shared__ int turn, running;
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t == 0) turn = running = 0;
  __syncthreads();
  int v = warpScan(i < n ? in[i] : 0), offset = 0;
  if (t % 32 == 31) {
    cuda::atomic_ref<int, cuda::thread_scope_block> whose(turn);
    for (int now; (now = whose.load(cuda::memory_order_acquire)) != t / 32;) whose.wait(now, cuda::memory_order_relaxed);
    offset = running;
    running = offset + v;
    whose.store(t / 32 + 1, cuda::memory_order_release);
    whose.notify_all();
  }
  v += __shfl_sync(0xffffffffu, offset, 31);
  if (i < n) out[i] = v;
}
