//! verdict: failed
//! finding: out-of-bounds
//! why: past 32767 the short turns negative, which only the largest sizes reach
__device__ short globalIndex() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int i = globalIndex();
    if (i < n) {
        c[i] = a[i] + b[i]; //! here
    }
}
