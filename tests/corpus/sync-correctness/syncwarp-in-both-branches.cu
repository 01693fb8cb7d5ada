//! verdict: passed
//! why: since Volta, __syncwarp calls with one mask meet even when they stand in different branches
__global__ void scan(const int *in, int *out, int n) {
    extern __shared__ int s[];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    s[t] = i < n ? in[i] : 0;
    for (int d = 1; d < 32; d *= 2) {
        if (t & d) {
            __syncwarp();
            s[t] += s[t / d * d - 1];
        } else {
            __syncwarp();
        }
    }
    __syncthreads();
    int sum = s[t];
    for (int k = 31; k < t / 32 * 32; k += 32) {
        sum += s[k];
    }
    if (i < n) {
        out[i] = sum;
    }
}
