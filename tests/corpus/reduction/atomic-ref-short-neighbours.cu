//! verdict: passed
//! why: each warp adds atomically to its own short; the sums stay within 1024 and are read after the barrier
#include <cuda/atomic>

__global__ void reduce(const float *in, float *out, int n) {
    __shared__ __align__(4) short eighths[8];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    if (t < 8) {
        eighths[t] = 0;
    }
    __syncthreads();
    if (i < n) {
        cuda::atomic_ref<short, cuda::thread_scope_block> slot(eighths[t / 32]);
        slot.fetch_add((short)(in[i] * 8.0f), cuda::memory_order_relaxed);
    }
    __syncthreads();
    if (t < 8) {
        cuda::atomic_ref<float, cuda::thread_scope_device> total(out[blockIdx.x]);
        total.fetch_add(eighths[t] * 0.125f);
    }
}
