//! verdict: passed
//! why: each half of the block scans its own slots behind its own named barrier of 128, and both then meet at a block barrier
__device__ void syncHalf(int half) {
    asm volatile("bar.sync %0, 128;" : : "r"(half + 1) : "memory");
}

__global__ void scan(const int *in, int *out, int n) {
    extern __shared__ int s[];
    int t = threadIdx.x;
    int half = t / 128;
    int i = blockIdx.x * 256 + t;
    s[t] = i < n ? in[i] : 0;
    for (int d = 1; d < 128; d *= 2) {
        syncHalf(half);
        int left = t % 128 >= d ? s[t - d] : 0;
        syncHalf(half);
        s[t] += left;
    }
    __syncthreads();
    if (i < n) {
        out[i] = half == 1 ? s[t] + s[127] : s[t];
    }
}
