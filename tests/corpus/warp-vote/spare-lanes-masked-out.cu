//! verdict: passed
//! score: 100
//! why: lanes past the end leave, and the votes' mask leaves them out
__global__ void compact(const int *in, int *out, int *count, int *kind, int n)
{
    const unsigned gid = blockDim.x * blockIdx.x + threadIdx.x, group = gid >> 5, lane = gid & 31;
    const unsigned live = __ballot_sync(0xFFFFFFFF, gid < n);
    if (gid >= n) return;
    const int x = in[gid];
    const unsigned yes = __ballot_sync(live, x > 0);
    const int all = __all_sync(live, x > 0), any = __any_sync(live, x > 0);
    if (x > 0) out[32 * group + __popc(yes << (31 - lane)) - 1] = x;
    if (!lane) {
        count[group] = __popc(yes);
        kind[group] = all ? 2 : any ? 1 : 0;
    }
}
