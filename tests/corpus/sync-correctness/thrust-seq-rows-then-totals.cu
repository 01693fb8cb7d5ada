//! verdict: passed
//! why: sixteen threads scan a row each in place, one scans the row totals, and barriers separate the phases
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>

struct RowEnd {
  const int *tile;
  __host__ __device__ int operator()(int row) const { return tile[row * 16 + 15]; }
};
__global__ void scan(const int *in, int *out, int n) {
  __shared__ int tile[256], offsets[16];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  tile[t] = i < n ? in[i] : 0;
  __syncthreads();
  if (t % 16 == 0) thrust::inclusive_scan(thrust::seq, tile + t, tile + t + 16, tile + t);
  __syncthreads();
  if (t == 100) {
    auto ends = thrust::make_transform_iterator(thrust::make_counting_iterator(0), RowEnd{tile});
    thrust::exclusive_scan(thrust::seq, ends, ends + 16, offsets, 0);
  }
  __syncthreads();
  if (i < n) out[i] = tile[t] + offsets[t / 16];
}
