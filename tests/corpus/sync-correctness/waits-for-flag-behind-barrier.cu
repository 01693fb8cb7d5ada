//! verdict: failed
//! finding: time-limit or barrier-divergence
//! why: thread 0 raises the flag only after a barrier that the polling threads never reach
__global__ void scan(const int *in, int *out, int n) {
    extern __shared__ int s[];
    __shared__ volatile int done;
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    s[t] = i < n ? in[i] : 0;
    if (t == 0) {
        done = 0;
    }
    __syncthreads();
    if (t == 0) {
        for (int k = 1; k < 256; k++) {
            s[k] += s[k - 1];
        }
    } else {
        while (done == 0) { //! here
        } //! here
    }
    __syncthreads(); //! here
    if (t == 0) {
        __threadfence_block();
        done = 1;
    }
    if (i < n) {
        out[i] = s[t];
    }
}
