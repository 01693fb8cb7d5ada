// Some threads have more elements than others, so they pass different numbers of barriers.
#include <cooperative_groups.h>

__global__ void gossip(const int *partner, unsigned *value, unsigned *spare, int n, int rounds)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = gridDim.x * blockDim.x;

    unsigned *from = value, *to = spare;
    for (int round = 0; round < rounds; ++round) {
        for (int i = first; i < n; i += stride) {
            to[i] = from[i] + from[partner[i]];
            grid.sync();
        }
        unsigned *written = to;
        to = from;
        from = written;
    }

    if (from != value)
        for (int i = first; i < n; i += stride)
            value[i] = from[i];
}
