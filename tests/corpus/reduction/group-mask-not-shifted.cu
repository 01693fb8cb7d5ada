//! verdict: failed
//! finding: warp-mask
//! why: every group of 8 lanes syncs with the first group's mask, which leaves out the callers in the other three
__global__ void reduce(const float *in, float *out, int n) {
    extern __shared__ float s[];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    unsigned group = (1u << 8) - 1;
    s[t] = i < n ? in[i] : 0.0f;
    for (int d = 4; d > 0; d /= 2) {
        __syncwarp(group); //! here
        if (t % 8 < d) {
            s[t] += s[t + d];
        }
    }
    if (t % 8 == 0) {
        atomicAdd(out, s[t]);
    }
}
