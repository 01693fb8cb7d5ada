//! verdict: passed
//! why: lanes that happen to be together draw distinct tickets from the block's counter, whatever the grouping
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__device__ int draw(int *counter) {
    cg::coalesced_group together = cg::coalesced_threads();
    int first;
    if (together.thread_rank() == 0) {
        first = atomicAdd(counter, (int)together.size());
    }
    return together.shfl(first, 0) + together.thread_rank();
}

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    __shared__ int next;
    int end = min(n, (int)((blockIdx.x + 1) * blockDim.x));
    if (threadIdx.x == 0) {
        next = blockIdx.x * blockDim.x;
    }
    __syncthreads();
    if (threadIdx.x % 3 == 0) {
        for (int i = draw(&next); i < end; i = draw(&next)) {
            c[i] = a[i] + b[i];
        }
    }
}
