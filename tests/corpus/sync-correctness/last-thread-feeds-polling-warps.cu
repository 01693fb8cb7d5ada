//! verdict: passed
//! why: the last thread fences each batch of results before it raises a volatile counter that the other warps poll
__global__ void scan(const int *in, int *out, int n) {
    extern __shared__ int sums[];
    __shared__ volatile int ready;
    int t = threadIdx.x;
    int base = blockIdx.x * 256;
    int count = min(256, n - base);
    if (t == 0) {
        ready = 0;
    }
    __syncthreads();
    if (t == 255) {
        int running = 0;
        for (int k = 0; k < count; k++) {
            running += in[base + k];
            sums[k] = running;
            if (k % 64 == 63 || k == count - 1) {
                __threadfence_block();
                ready = k + 1;
            }
        }
    } else if (t < 64) {
        for (int k = t; k < count; k += 64) {
            while (ready <= k) {
            }
            __threadfence_block();
            out[base + k] = sums[k];
        }
    }
}
