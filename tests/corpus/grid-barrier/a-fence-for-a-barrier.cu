//! verdict: failed
//! finding: data-race
//! why: a fence orders a thread's own stores, and makes nobody wait
__global__ void gossip(const int *partner, unsigned *value, unsigned *spare, int n, int rounds)
{
    const int me = blockIdx.x * blockDim.x + threadIdx.x, all = gridDim.x * blockDim.x;
    for (int r = 0; r < rounds; r++) {
        for (int i = me; i < n; i += all) spare[i] = value[partner[i]]; //! here
        __threadfence();
        __syncthreads();
        for (int i = me; i < n; i += all) value[i] += spare[i]; //! here
        __threadfence();
        __syncthreads();
    }
}
