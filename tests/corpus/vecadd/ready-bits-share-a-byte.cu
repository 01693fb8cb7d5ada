//! verdict: failed
//! finding: warp-race
//! why: eight neighbouring lanes update one byte of the bitmap with a plain |=
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    __shared__ unsigned char present[128];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;
    if (t % 8 == 0) {
        present[t / 8] = 0;
    }
    __syncthreads();
    if (i < n) {
        present[t / 8] |= 1 << (t % 8); //! here
    }
    __syncthreads();
    if (present[t / 8] >> (t % 8) & 1) {
        c[i] = a[i] + b[i];
    }
}
