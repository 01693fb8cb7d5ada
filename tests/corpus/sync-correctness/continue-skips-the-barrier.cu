//! verdict: failed
//! finding: barrier-divergence
//! why: threads with nothing to add go on to the next lap without the barrier, and thread 0 passes none in the loop
__global__ void scan(const int *in, int *out, int n) {
    extern __shared__ int s[];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int d = 1; d < 256; d *= 2) {
        if ((t & d) == 0) {
            continue; //! here
        }
        s[t] += s[t / d * d - 1];
        __syncthreads(); //! here
    }
    if (i < n) {
        out[i] = s[t];
    }
}
