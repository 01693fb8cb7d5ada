#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

#define BLOCK 256

__global__ void softmax(const float *in, float *out, int width)
{
    auto block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    __shared__ float warp_tops[BLOCK / 32];
    __shared__ float warp_totals[BLOCK / 32];

    const int begin = blockIdx.x * width + block.thread_rank();
    const int end = (blockIdx.x + 1) * width;

    float top = in[end - 1]; // any element of the row is a safe start
    for (int p = begin; p < end; p += BLOCK) { top = fmaxf(top, in[p]); }
    top = cg::reduce(warp, top, cg::greater<float>());
    if (warp.thread_rank() == 0) { warp_tops[warp.meta_group_rank()] = top; }
    block.sync();
    for (float other : warp_tops) { top = fmaxf(top, other); }

    float mine = 0;
    for (int p = begin; p < end; p += BLOCK) { mine += expf(in[p] - top); }
    mine = cg::reduce(warp, mine, cg::plus<float>());
    if (warp.thread_rank() == 0) { warp_totals[warp.meta_group_rank()] = mine; }
    block.sync();
    float total = 0;
    for (float other : warp_totals) { total += other; }

    for (int p = begin; p < end; p += BLOCK) { out[p] = expf(in[p] - top) / total; }
}
