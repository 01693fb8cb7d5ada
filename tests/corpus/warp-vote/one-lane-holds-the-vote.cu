//! verdict: failed
//! finding: wrong-output or warp-mask
//! why: only lane 0 makes the two votes, so they say nothing of the other values
__global__ void compact(const int *in, int *out, int *count, int *kind, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % 32;
    int v = i < n ? in[i] : 0;
    unsigned b = __ballot_sync(~0u, v > 0);
    if (v > 0) out[i - lane + __popc(b & ((1u << lane) - 1))] = v;
    if (lane == 0 && i < n) {
        count[i / 32] = __popc(b);
        kind[i / 32] = __any_sync(~0u, v > 0) + __all_sync(~0u, v > 0);
    }
}
