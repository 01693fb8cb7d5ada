//! verdict: passed
//! why: each working thread transforms its own chunk backwards through zip and reverse iterators
#include <thrust/execution_policy.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/transform.h>

struct AddPair {
  template <class Pair>
  __host__ __device__ float operator()(const Pair &p) const { return thrust::get<0>(p) + thrust::get<1>(p); }
};
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  int begin = (blockIdx.x * blockDim.x + threadIdx.x) * 5;
  if (begin >= n) return;
  int end = min(begin + 5, n);
  auto pairs = thrust::make_zip_iterator(thrust::make_tuple(a, b));
  thrust::transform(thrust::seq, thrust::make_reverse_iterator(pairs + end), thrust::make_reverse_iterator(pairs + begin),
                    thrust::make_reverse_iterator(c + end), AddPair());
}
