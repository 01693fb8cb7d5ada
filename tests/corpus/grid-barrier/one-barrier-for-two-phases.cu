//! verdict: failed
//! finding: data-race
//! why: the next round reads values that other threads have yet to copy back
#include <cooperative_groups.h>

__global__ void gossip(const int *partner, unsigned *value, unsigned *spare, int n, int rounds)
{
    const int me = blockIdx.x * blockDim.x + threadIdx.x, all = gridDim.x * blockDim.x;
    for (int r = 0; r < rounds; r++) {
        for (int i = me; i < n; i += all) spare[i] = value[i] + value[partner[i]]; //! here
        cooperative_groups::this_grid().sync();
        for (int i = me; i < n; i += all) value[i] = spare[i]; //! here
    }
}
