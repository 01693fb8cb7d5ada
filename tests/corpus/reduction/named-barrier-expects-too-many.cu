//! verdict: failed
//! finding: barrier-divergence or time-limit
//! why: the first 64 threads wait at a named barrier for 128, while all the others wait at the block barrier
__global__ void reduce(const float *in, float *out, int n) {
    extern __shared__ float s[];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    s[t] = i < n ? in[i] : 0.0f;
    __syncthreads();
    if (t < 64) {
        s[t] += s[t + 64] + s[t + 128] + s[t + 192];
        asm volatile("bar.sync 1, 128;" ::: "memory"); //! here
        if (t < 32) {
            s[t] += s[t + 32];
        }
    }
    __syncthreads(); //! here
    if (t < 32) {
        atomicAdd(out, s[t]);
    }
}
