//! verdict: failed
//! finding: wrong-output
//! why: a sum by shuffling down is whole only in lane 0
__global__ void warp_sum(const int *in, int *total, int *prefix, int *next, int *first, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int v = i < n ? in[i] : 0, sum = v, scan = v;
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    for (int d = 1; d < 32; d *= 2) {
        int y = __shfl_up_sync(~0u, scan, d);
        if (lane >= d) scan += y;
    }
    int after = __shfl_down_sync(~0u, v, 1), head = __shfl_sync(~0u, v, 0);
    if (i < n) { total[i] = sum; prefix[i] = scan; next[i] = lane < 31 ? after : 0; first[i] = head; }
}
