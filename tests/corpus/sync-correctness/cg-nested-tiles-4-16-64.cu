//! verdict: passed
//! why: each level reads and writes only inside one group, with that group's own sync before and between
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

// Joins the four scanned quarters of a group.
template <typename Group>
__device__ void join(const Group &group, int *s) {
    int rank = group.thread_rank();
    int quarter = group.size() / 4;
    int *mine = s + threadIdx.x - rank;
    group.sync();
    int before = 0;
    for (int q = 1; q <= rank / quarter; q++) {
        before += mine[q * quarter - 1];
    }
    group.sync();
    mine[rank] += before;
}

__global__ void scan(const int *in, int *out, int n) {
    __shared__ cg::block_tile_memory<256> scratch;
    extern __shared__ int s[];
    cg::thread_block block = cg::this_thread_block(scratch);
    int i = blockIdx.x * 256 + threadIdx.x;
    s[threadIdx.x] = i < n ? in[i] : 0;
    join(cg::tiled_partition<4>(block), s);
    join(cg::tiled_partition<16>(block), s);
    join(cg::tiled_partition<64>(block), s);
    join(block, s);
    if (i < n) {
        out[i] = s[threadIdx.x];
    }
}
