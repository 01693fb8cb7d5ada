//! verdict: passed
//! score: 90
//! why: the spare lanes leave, the mask says so, and nothing is used from them; the total is the last prefix
__global__ void warp_sum(const int *in, int *total, int *prefix, int *next, int *first, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i & 31;
    unsigned mask = __ballot_sync(0xffffffff, i < n);
    if (i >= n) return;
    int last = __popc(mask) - 1, x = in[i], scan = x;
    for (int d = 1; d < 32; d *= 2) {
        int y = __shfl_up_sync(mask, scan, d);
        if (lane >= d) scan += y;
    }
    int after = __shfl_down_sync(mask, x, 1);
    prefix[i] = scan;
    total[i] = __shfl_sync(mask, scan, last);
    next[i] = lane == last ? 0 : after;
    first[i] = __shfl_sync(mask, x, 0);
}
