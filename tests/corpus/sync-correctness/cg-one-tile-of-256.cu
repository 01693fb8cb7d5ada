//! verdict: passed
//! why: the whole block is one tile, and all of its threads take part in the library scan
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

__global__ void scan(const int *in, int *out, int n) {
    __shared__ cg::block_tile_memory<256> scratch;
    auto tile = cg::tiled_partition<256>(cg::this_thread_block(scratch));
    int i = blockIdx.x * 256 + tile.thread_rank();
    int sum = cg::inclusive_scan(tile, i < n ? in[i] : 0);
    if (i < n) {
        out[i] = sum;
    }
}
