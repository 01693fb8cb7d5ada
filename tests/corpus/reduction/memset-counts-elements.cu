//! verdict: failed
//! finding: uninitialized-read
//! why: memset clears 8 bytes, not 8 floats, so six warps add atomically to slots that nobody wrote
#include <cstring>

__global__ void reduce(const float *in, float *out, int n) {
    __shared__ float sums[8];
    int i = blockIdx.x * 256 + threadIdx.x;
    if (threadIdx.x == 0) {
        memset(sums, 0, 8);
    }
    __syncthreads();
    atomicAdd(&sums[threadIdx.x / 32], i < n ? in[i] : 0.0f); //! here
    __syncthreads();
    if (threadIdx.x < 8) {
        atomicAdd(out, sums[threadIdx.x]); //! here
    }
}
