//! verdict: failed
//! finding: out-of-bounds
//! why: the table has an entry for 8 warps, but a block of 1024 has 32
__constant__ int warpStart[8] = {0, 32, 64, 96, 128, 160, 192, 224};

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int start = warpStart[threadIdx.x / 32]; //! here
    int i = blockIdx.x * blockDim.x + start + threadIdx.x % 32;
    if (i < n) {
        c[i] = a[i] + b[i];
    }
}
