//! verdict: passed
//! why: every lane clears its warp's total with an atomic store, and the warp meets before it adds
#include <cuda/atomic>
__global__ void reduce(const float *in, float *out, int n) {
    __shared__ int eighths[8], spare[8];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    cuda::atomic_ref<int, cuda::thread_scope_block>(eighths[t / 32]).store(0, cuda::memory_order_relaxed);
    if (t % 32 == 0) atomicExch(&spare[t / 32], 0);
    __syncwarp();
    if (i < n) atomicAdd(&(t % 2 ? eighths : spare)[t / 32], (int)(in[i] * 8));
    __syncthreads();
    if (t < 8) atomicAdd(out, (eighths[t] + spare[t]) / 8.0f);
}
