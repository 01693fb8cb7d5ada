//! verdict: failed
//! finding: data-race
//! why: the next lap's warp stores the carry while other warps may still be reading this lap's
__global__ void scan(const int *in, int *out, int n) {
    __shared__ int carry;
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    int x = i < n ? in[i] : 0;
    for (int d = 1; d < 32; d *= 2) {
        int left = __shfl_up_sync(0xffffffff, x, d);
        x += t % 32 >= d ? left : 0;
    }
    int before = 0;
    for (int w = 1; w < 8; w++) {
        if (t == 32 * w - 1) {
            carry = x; //! here
        }
        __syncthreads();
        if (t / 32 >= w) {
            before += carry; //! here
        }
    }
    if (i < n) {
        out[i] = before + x;
    }
}
