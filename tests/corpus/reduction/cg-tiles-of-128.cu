//! verdict: passed
//! why: each tile of four warps reduces in the scratch that the block was given, and its first thread adds the result
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

__global__ void reduce(const float *in, float *out, int n) {
    __shared__ cg::block_tile_memory<256> scratch;
    cg::thread_block block = cg::this_thread_block(scratch);
    auto tile = cg::tiled_partition<128>(block);
    int i = blockIdx.x * 256 + block.thread_rank();
    float total = cg::reduce(tile, i < n ? in[i] : 0.0f, cg::plus<float>());
    if (tile.thread_rank() == 0) {
        atomicAdd(out + blockIdx.x, total);
    }
}
