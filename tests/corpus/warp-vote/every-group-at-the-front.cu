//! verdict: failed
//! finding: data-race
//! why: the place within the group is not moved to the group's part of out
__global__ void compact(const int *in, int *out, int *count, int *kind, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % 32;
    int v = i < n ? in[i] : 0;
    unsigned b = __ballot_sync(~0u, v > 0);
    int k = __any_sync(~0u, v > 0) + __all_sync(~0u, v > 0 || i >= n);
    if (v > 0) out[__popc(b & ((1u << lane) - 1))] = v; //! here
    if (lane == 0 && i < n) { count[i / 32] = __popc(b); kind[i / 32] = k; }
}
