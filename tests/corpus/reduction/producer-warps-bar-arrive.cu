//! verdict: passed
//! why: seven warps store and arrive at named barrier 1, and the first warp waits there before it reads
__global__ void reduce(const float *in, float *out, int n) {
    extern __shared__ float s[];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    float x = i < n ? in[i] : 0.0f;
    if (t >= 32) {
        s[t] = x;
        __threadfence_block();
        asm volatile("barrier.arrive 1, 256;" ::: "memory");
    } else {
        asm volatile("barrier.sync 1, 256;" ::: "memory");
        for (int k = t + 32; k < 256; k += 32) {
            x += s[k];
        }
        atomicAdd(out + blockIdx.x, x);
    }
}
