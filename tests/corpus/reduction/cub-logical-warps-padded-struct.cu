//! verdict: passed
//! why: logical warps of 8 reduce a struct with padding, each in its own storage, and only their first lanes use the result
#include <cub/warp/warp_reduce.cuh>

struct Tally {
    char count;
    double sum;
};

struct Merge {
    __device__ Tally operator()(const Tally &x, const Tally &y) const {
        Tally both;
        both.count = x.count + y.count;
        both.sum = x.sum + y.sum;
        return both;
    }
};

__global__ void reduce(const float *in, float *out, int n) {
    using Reduce = cub::WarpReduce<Tally, 8>;
    __shared__ Reduce::TempStorage temp[32];
    int i = blockIdx.x * 256 + threadIdx.x;
    Tally mine;
    mine.count = i < n;
    mine.sum = i < n ? in[i] : 0.0;
    Tally all = Reduce(temp[threadIdx.x / 8]).Reduce(mine, Merge());
    if (threadIdx.x % 8 == 0 && all.count > 0) {
        atomicAdd(out + blockIdx.x, (float)all.sum);
    }
}
