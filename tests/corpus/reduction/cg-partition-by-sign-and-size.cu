//! verdict: passed
//! why: the warp is split by sign and again by magnitude; every part reduces its own members and adds once
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

__global__ void reduce(const float *in, float *out, int n) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = i < n ? in[i] : 0.0f;
    cg::coalesced_group sameSign = cg::binary_partition(warp, x < 0.0f);
    cg::coalesced_group alike = cg::labeled_partition(sameSign, (int)fabsf(x));
    float total = cg::reduce(alike, x, cg::plus<float>());
    if (alike.thread_rank() == 0) {
        atomicAdd(out + blockIdx.x, total);
    }
}
