//! verdict: passed
//! why: the completion step runs after every arrival and before any wait returns
#include <cuda/barrier>
#include <new>

struct TotalsToOffsets {
  int *totals;
  __device__ void operator()() noexcept {
    int running = 0;
    for (int w = 0; w < 8; w++) {
      int here = totals[w];
      totals[w] = running;
      running += here;
    }
  }
};
using Barrier = cuda::barrier<cuda::thread_scope_block, TotalsToOffsets>;

__device__ int warpScan(int v) {
  for (int d = 1; d < 32; d <<= 1) {
    int below = __shfl_up_sync(0xffffffffu, v, d);
    if ((threadIdx.x & 31) >= d) v += below;
  }
  return v;
}
__global__ void scan(const int *in, int *out, int n) {
  __shared__ __align__(16) char bytes[sizeof(Barrier)];
  __shared__ int totals[8];
  Barrier *bar = reinterpret_cast<Barrier *>(bytes);
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t == 0) new (bar) Barrier(256, TotalsToOffsets{totals});
  __syncthreads();
  int v = warpScan(i < n ? in[i] : 0);
  if (t % 32 == 31) totals[t / 32] = v;
  bar->arrive_and_wait();
  if (i < n) out[i] = v + totals[t / 32];
}
