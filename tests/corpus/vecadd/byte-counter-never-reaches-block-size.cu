//! verdict: failed
//! finding: time-limit
//! why: an unsigned char wraps before it reaches 256, so the loop never ends once a block has 256 elements
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    if (threadIdx.x != 0) {
        return;
    }
    int base = blockIdx.x * blockDim.x;
    int count = min((int)blockDim.x, n - base);
    for (unsigned char k = 0; k < count; k++) { //! here
        c[base + k] = a[base + k] + b[base + k]; //! here
    }
}
