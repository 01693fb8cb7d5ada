//! verdict: failed
//! finding: warp-mask
//! why: surplus lanes have returned, and the values shuffled from them pass through a helper into the sum
__device__ __noinline__ double partner(double x, int d) {
    return __shfl_xor_sync(0xffffffff, x, d); //! here
}

__global__ void reduce(const float *in, float *out, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) {
        return;
    }
    double x = in[i];
    for (int d = 1; d < 32; d *= 2) {
        x += partner(x, d); //! here
    }
    if (threadIdx.x % 32 == 0) {
        atomicAdd(out, (float)x); //! here
    }
}
