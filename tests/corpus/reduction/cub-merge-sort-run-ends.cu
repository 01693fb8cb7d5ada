//! verdict: passed
//! why: after the sort, a run's tail adds value times end and its head takes away value times start
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_reduce.cuh>

struct Less {
  __device__ bool operator()(float x, float y) const { return x < y; }
};
struct Differ {
  __device__ bool operator()(float x, float y) const { return x != y; }
};
__global__ void reduce(const float *in, float *out, int n) {
  using Sort = cub::BlockMergeSort<float, 256, 1>;
  using Edges = cub::BlockDiscontinuity<float, 256>;
  using Sum = cub::BlockReduce<float, 256, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>;
  __shared__ Sort::TempStorage sortTemp;
  __shared__ Edges::TempStorage edgeTemp;
  __shared__ Sum::TempStorage sumTemp;
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  float key[1] = {i < n ? in[i] : 0.0f};
  Sort(sortTemp).Sort(key, Less());
  int head[1], tail[1];
  Edges(edgeTemp).FlagHeadsAndTails(head, tail, key, Differ());
  float total = Sum(sumTemp).Sum(key[0] * (tail[0] * (t + 1) - head[0] * t));
  if (t == 0) out[blockIdx.x] = total;
}
