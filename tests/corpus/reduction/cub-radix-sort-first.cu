//! verdict: passed
//! why: sorting only permutes the tile, and a barrier separates the users of the union
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>

using Load = cub::BlockLoad<float, 256, 4, cub::BLOCK_LOAD_TRANSPOSE>;
using Sort = cub::BlockRadixSort<float, 256, 4>;
using Reduce = cub::BlockReduce<float, 256>;

__global__ void reduce(const float *in, float *out, int n) {
    __shared__ union {
        Load::TempStorage load;
        Sort::TempStorage sort;
        Reduce::TempStorage sum;
    } temp;
    int base = blockIdx.x * 1024;
    if (base >= n) {
        return;
    }
    float items[4];
    Load(temp.load).Load(in + base, items, min(1024, n - base), 0.0f);
    __syncthreads();
    Sort(temp.sort).Sort(items);
    __syncthreads();
    float total = Reduce(temp.sum).Sum(items);
    if (threadIdx.x == 0) {
        out[blockIdx.x] = total;
    }
}
