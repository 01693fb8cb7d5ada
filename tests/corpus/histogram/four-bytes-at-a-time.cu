//! verdict: passed
//! score: 100
//! why: whole words first, and the last few bytes by block 0
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void histogram(const unsigned char* data, unsigned* bins, int n) {
  __shared__ unsigned local[256];
  auto block = cg::this_thread_block();
  const int t = block.thread_rank();
  local[t] = 0;
  block.sync();
  auto words = reinterpret_cast<const uchar4*>(data);
  for (int w = blockIdx.x * 256 + t; w < n / 4; w += gridDim.x * 256) {
    uchar4 v = words[w];
    for (unsigned char byte : {v.x, v.y, v.z, v.w}) atomicAdd_block(&local[byte], 1u);
  }
  if (blockIdx.x == 0 && t < n % 4) atomicAdd_block(&local[data[n - 1 - t]], 1u);
  block.sync();
  atomicAdd(&bins[t], local[t]);
}
