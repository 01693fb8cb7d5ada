//! verdict: failed
//! finding: warp-mask
//! why: the low lanes skip a shuffle whose mask names them, and whose values the others want
__global__ void warp_sum(const int *in, int *total, int *prefix, int *next, int *first, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int v = i < n ? in[i] : 0, sum = v, scan = v;
    for (int d = 1; d < 32; d *= 2)
        if (lane >= d) scan += __shfl_up_sync(~0u, scan, d); //! here
    for (int d = 1; d < 32; d *= 2) sum += __shfl_xor_sync(~0u, sum, d);
    int after = __shfl_down_sync(~0u, v, 1), head = __shfl_sync(~0u, v, 0);
    if (i < n) { total[i] = sum; prefix[i] = scan; next[i] = lane < 31 ? after : 0; first[i] = head; }
}
