//! verdict: passed
//! why: each tile adds into a block-scope atomic, and a block barrier comes before the total is read
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
namespace cg = cooperative_groups;
__global__ void reduce(const float *in, float *out, int n) {
  __shared__ int eighths;
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<16>(block);
  cg::invoke_one(block, [&] { eighths = 0; });
  block.sync();
  int i = (int)cg::this_grid().thread_rank();
  int mine = i < n ? __float2int_rn(in[i] * 8.0f) : 0;
  cuda::atomic_ref<int, cuda::thread_scope_block> total(eighths);
  cg::reduce_update_async(tile, total, mine, cg::plus<int>());
  block.sync();
  cg::invoke_one(block, [&] { out[blockIdx.x] = ldexpf((float)eighths, -3); });
}
