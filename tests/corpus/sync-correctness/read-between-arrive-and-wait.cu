//! verdict: failed
//! finding: data-race
//! why: the totals are read after arriving but before waiting, when nothing yet orders the other warps' stores
#include <cuda/barrier>
#include <cuda/std/utility>

__device__ int warpScan(int v) {
  for (int d = 1; d < 32; d <<= 1) {
    int below = __shfl_up_sync(0xffffffffu, v, d);
    if ((threadIdx.x & 31) >= d) v += below;
  }
  return v;
}
__global__ void scan(const int *in, int *out, int n) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> bar;
  __shared__ int totals[8];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t == 0) init(&bar, 256);
  if (t < 8) totals[t] = 0;
  __syncthreads();
  int v = warpScan(i < n ? in[i] : 0);
  if (t % 32 == 31) totals[t / 32] = v; //! here
  auto token = bar.arrive();
  for (int w = 0; w < t / 32; w++) v += totals[w]; //! here
  bar.wait(cuda::std::move(token));
  if (i < n) out[i] = v;
}
