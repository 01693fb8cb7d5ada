//! verdict: passed
//! why: all threads recurse to the same depth, so they meet at the same barriers on the way down and up
__device__ __noinline__ void sweep(int *s, int stride, int length) {
    if (stride >= length) {
        return;
    }
    int k = (threadIdx.x + 1) * 2 * stride - 1;
    if (k < length) {
        s[k] += s[k - stride];
    }
    __syncthreads();
    sweep(s, 2 * stride, length);
    if (k + stride < length) {
        s[k + stride] += s[k];
    }
    __syncthreads();
}

__global__ void scan(const int *in, int *out, int n) {
    extern __shared__ int s[];
    int base = blockIdx.x * 256;
    int length = min(256, n - base);
    if (threadIdx.x < length) {
        s[threadIdx.x] = in[base + threadIdx.x];
    }
    __syncthreads();
    sweep(s, 1, length);
    if (threadIdx.x < length) {
        out[base + threadIdx.x] = s[threadIdx.x];
    }
}
