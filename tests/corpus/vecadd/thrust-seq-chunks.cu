//! verdict: passed
//! why: each thread runs sequential Thrust algorithms on its own chunk and on the filled part of its own array
#include <cuda/std/array>
#include <cuda/std/functional>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int begin = 7 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (begin >= n) {
        return;
    }
    int count = min(7, n - begin);
    cuda::std::array<float, 7> left;
    thrust::copy(thrust::seq, a + begin, a + begin + count, left.begin());
    thrust::transform(thrust::seq, left.begin(), left.begin() + count, b + begin, c + begin,
                      cuda::std::plus<float>());
}
