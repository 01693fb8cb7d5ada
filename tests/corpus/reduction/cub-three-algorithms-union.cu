//! verdict: passed
//! why: three reductions take turns in one union with a barrier between them; each sums a third of the threads
#include <cub/block/block_reduce.cuh>

using Raking = cub::BlockReduce<float, 256, cub::BLOCK_REDUCE_RAKING>;
using Commutative = cub::BlockReduce<float, 256, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>;
using Warps = cub::BlockReduce<float, 256, cub::BLOCK_REDUCE_WARP_REDUCTIONS>;

__global__ void reduce(const float *in, float *out, int n) {
    __shared__ union {
        Raking::TempStorage raking;
        Commutative::TempStorage commutative;
        Warps::TempStorage warps;
    } temp;
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = i < n ? in[i] : 0.0f;
    float first = Raking(temp.raking).Sum(i % 3 == 0 ? x : 0.0f);
    __syncthreads();
    float second = Commutative(temp.commutative).Sum(i % 3 == 1 ? x : 0.0f);
    __syncthreads();
    float third = Warps(temp.warps).Sum(i % 3 == 2 ? x : 0.0f);
    if (threadIdx.x == 0) {
        out[blockIdx.x] = first + second + third;
    }
}
