//! verdict: failed
//! finding: out-of-bounds
//! why: the last warp stores its total to slot 8 of an array of 8, between two other shared arrays
__global__ void scan(const int *in, int *out, int n) {
    __shared__ int values[256];
    __shared__ int totals[8];
    __shared__ int sums[256];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    values[t] = i < n ? in[i] : 0;
    __syncthreads();
    sums[t] = 0;
    for (int k = t / 32 * 32; k <= t; k++) {
        sums[t] += values[k];
    }
    if (t % 32 == 31) {
        totals[t / 32 + 1] = sums[t]; //! here
    }
    __syncthreads();
    for (int w = 1; w <= t / 32; w++) {
        sums[t] += totals[w];
    }
    if (i < n) {
        out[i] = sums[t];
    }
}
