#include "solve.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

// 128-bit loads for the bulk (cudaMalloc aligns the base), scalars for the last 0-3.
__global__ void sum_vectorized(const float *values, int n, float *result)
{
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    const int rank = blockIdx.x * blockDim.x + threadIdx.x;
    const int stride = gridDim.x * blockDim.x;
    const int quads = n / 4;

    float local = rank < n % 4 ? values[4 * quads + rank] : 0.0f;
    for (int q = rank; q < quads; q += stride) {
        const float4 v = reinterpret_cast<const float4 *>(values)[q];
        local += (v.x + v.y) + (v.z + v.w);
    }

    local = cg::reduce(warp, local, cg::plus<float>{});
    if (warp.thread_rank() == 0) {
        atomicAdd(result, local);
    }
}

void solve(const float *in, float *out, int n)
{
    constexpr int threads = 256;
    constexpr int per_block = threads * 16;
    sum_vectorized<<<(n + per_block - 1) / per_block, threads>>>(in, n, out);
}
