//! verdict: passed
//! why: the barrier orders the clearing before the two atomic adds, and two terms add alike in either order
#include <cstring>

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int base = blockIdx.x * blockDim.x;
    int count = min((int)blockDim.x, n - base);
    if (threadIdx.x == 0) {
        memset(c + base, 0, count * sizeof(float));
    }
    __syncthreads();
    if (threadIdx.x < count) {
        int forward = base + threadIdx.x;
        int backward = base + count - 1 - threadIdx.x;
        atomicAdd(c + forward, a[forward]);
        atomicAdd_block(c + backward, b[backward]);
    }
}
