//! verdict: passed
//! why: as in CUB's own partial-tile usage, surplus threads leave their item unset and the valid count excludes it
#include <cub/block/block_reduce.cuh>

__global__ void reduce(const float *in, float *out, int n) {
    using Reduce = cub::BlockReduce<float, 256>;
    __shared__ Reduce::TempStorage temp;
    int valid = min(256, n - (int)blockIdx.x * 256);
    float item;
    if (threadIdx.x < valid) {
        item = in[blockIdx.x * 256 + threadIdx.x];
    }
    float total = Reduce(temp).Sum(item, valid);
    if (threadIdx.x == 0) {
        atomicAdd(out, total);
    }
}
