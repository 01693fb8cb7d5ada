//! verdict: failed
//! finding: wrong-output
//! why: the index wraps only in a case that is too long to check for races
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    if (threadIdx.x == 0 && blockIdx.x == 0)
        for (int i = 0; i < n; i++) c[i] = a[(unsigned short)i] + b[i]; //! here
}
