//! verdict: failed
//! finding: data-race
//! why: the lock is taken with acquire but released with a relaxed store, so the update of the total is not handed over
#include <cuda/atomic>

__device__ cuda::atomic<int, cuda::thread_scope_device> busy{0};

__global__ void reduce(const float *in, float *out, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = i < n ? in[i] : 0.0f;
    for (int d = 16; d > 0; d /= 2) {
        x += __shfl_down_sync(0xffffffff, x, d);
    }
    if (threadIdx.x % 32 == 0) {
        while (busy.exchange(1, cuda::memory_order_acquire) == 1) {
        }
        out[blockIdx.x] += x; //! here
        busy.store(0, cuda::memory_order_relaxed);
    }
}
