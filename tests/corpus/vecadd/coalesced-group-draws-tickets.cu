//! verdict: passed
//! why: whichever lanes arrive together draw one run of tickets, so the block's elements are each taken exactly once
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__device__ int draw(int *counter, int which) {
  cg::coalesced_group g = cg::labeled_partition(cg::coalesced_threads(), which);
  int first = 0;
  if (g.thread_rank() == 0) first = atomicAdd(counter, (int)g.size());
  return g.shfl(first, 0) + g.thread_rank();
}
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  __shared__ int fromFront, fromBack;
  if (threadIdx.x == 0) fromFront = fromBack = 0;
  __syncthreads();
  int slot;
  if (threadIdx.x % 3 == 1) slot = draw(&fromFront, 0);
  else slot = blockDim.x - 1 - draw(&fromBack, 1);
  int i = blockIdx.x * blockDim.x + slot;
  if (i < n) c[i] = a[i] + b[i];
}
