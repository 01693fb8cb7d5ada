//! verdict: failed
//! finding: data-race
//! why: the slot number is kept in one byte, so from 257 blocks on two blocks update the same slot without an atomic
__global__ void reduce(const float *in, float *out, int n) {
    extern __shared__ float s[];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    unsigned char slot = blockIdx.x;
    s[t] = i < n ? in[i] : 0.0f;
    for (int d = 128; d > 0; d /= 2) {
        __syncthreads();
        if (t < d) {
            s[t] += s[t + d];
        }
    }
    if (t == 0) {
        out[slot] += s[0]; //! here
    }
}
