//! verdict: failed
//! finding: uninitialized-read
//! why: the flag is never cleared, and what the exchange finds decides a branch
__global__ void reduce(const float *in, float *out, int n) {
    __shared__ int taken;
    if (atomicExch(&taken, 1) == 0) //! here
        for (int i = blockIdx.x * 256; i < min(n, blockIdx.x * 256 + 256); i++) out[blockIdx.x] += in[i];
}
