//! verdict: failed
//! finding: uninitialized-read
//! why: no case sets y when i % 4 is 3, and the sum uses it
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    float y; //! here
    switch (i % 4) {
    case 0:
        y = b[i];
        break;
    case 1:
        y = __ldg(b + i);
        break;
    case 2:
        y = __ldcs(b + i);
        break;
    }
    c[i] = a[i] + y; //! here
}
