//! verdict: passed
//! why: the exchange finds nothing written, but what it finds is dropped
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicExch(&c[i], a[i] + b[i]);
}
