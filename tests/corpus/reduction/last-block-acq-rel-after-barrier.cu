//! verdict: passed
//! why: the warps' partials reach the last block through a chain: barrier, acq_rel ticket, barrier
#include <cuda/atomic>

__device__ float partials[16384][8];
__device__ unsigned finished = 0;

__global__ void reduce(const float *in, float *out, int n) {
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> counter(finished);
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    float x = i < n ? in[i] : 0.0f;
    for (int d = 16; d > 0; d /= 2) {
        x += __shfl_xor_sync(0xffffffff, x, d);
    }
    if (t % 32 == 0) {
        partials[blockIdx.x][t / 32] = x;
    }
    __syncthreads();
    bool last = t == 0 && counter.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1;
    if (__syncthreads_or(last)) {
        float sum = 0.0f;
        for (int k = t; k < 8 * gridDim.x; k += 256) {
            sum += partials[k / 8][k % 8];
        }
        atomicAdd(out, sum);
        if (t == 0) {
            counter.store(0, cuda::memory_order_relaxed);
        }
    }
}
