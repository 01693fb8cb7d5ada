//! verdict: failed
//! finding: out-of-bounds
//! why: the guard lets index -1 through in the chunk that reaches the front
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < 3; k++) {
        int fromEnd = 3 * t + k;
        if (fromEnd <= n) {
            int i = n - 1 - fromEnd;
            c[i] = a[i] + b[i]; //! here
        }
    }
}
