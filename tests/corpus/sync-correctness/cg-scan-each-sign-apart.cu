//! verdict: passed
//! why: the lanes of each sign scan among themselves, and each lane then fetches the other group's latest sum
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
__global__ void scan(const int *in, int *out, int n) {
  __shared__ int totals[8];
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  int x = i < n ? in[i] : 0, lane = warp.thread_rank();
  unsigned negatives = warp.ballot(x < 0);
  cg::coalesced_group alike = cg::binary_partition(warp, x < 0);
  int mine = cg::inclusive_scan(alike, x);
  unsigned unlikeBelow = (x < 0 ? ~negatives : negatives) & ((1u << lane) - 1);
  int theirs = warp.shfl(mine, unlikeBelow ? 31 - __clz(unlikeBelow) : lane);
  int v = mine + (unlikeBelow ? theirs : 0);
  if (lane == 31) totals[warp.meta_group_rank()] = v;
  __syncthreads();
  for (int w = 0; w < (int)warp.meta_group_rank(); w++) v += totals[w];
  if (i < n) out[i] = v;
}
