//! verdict: passed
//! why: only lane 0 of the later warps sets the carry, and the shuffle takes it from that lane alone
__global__ void scan(const int *in, int *out, int n) {
    __shared__ long long totals[8];
    int lane = threadIdx.x % 32;
    int warp = threadIdx.x / 32;
    int i = blockIdx.x * 256 + threadIdx.x;
    long long x = i < n ? in[i] : 0;
    for (int d = 1; d < 32; d *= 2) {
        long long left = __shfl_up_sync(0xffffffff, x, d);
        if (lane >= d) {
            x += left;
        }
    }
    if (lane == 31 && warp < 7) {
        totals[warp] = x;
    }
    __syncthreads();
    long long carry;
    if (lane == 0 && warp > 0) {
        carry = totals[0];
        for (int w = 1; w < warp; w++) {
            carry += totals[w];
        }
    }
    if (warp > 0) {
        x += __shfl_sync(0xffffffff, carry, 0);
    }
    if (i < n) {
        out[i] = (int)x;
    }
}
