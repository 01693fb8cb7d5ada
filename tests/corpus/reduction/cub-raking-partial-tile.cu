//! verdict: passed
//! why: the count of valid threads keeps the surplus threads' placeholder out of the sum
#include <cub/block/block_reduce.cuh>

__global__ void reduce(const float *in, float *out, int n) {
    using Reduce = cub::BlockReduce<float, 256, cub::BLOCK_REDUCE_RAKING>;
    __shared__ Reduce::TempStorage temp;
    int valid = min(256, n - (int)blockIdx.x * 256);
    float x = threadIdx.x < valid ? in[blockIdx.x * 256 + threadIdx.x] : 999.0f;
    float total = Reduce(temp).Sum(x, valid);
    if (threadIdx.x == 0) {
        out[blockIdx.x] = total;
    }
}
