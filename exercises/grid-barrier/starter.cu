#include <cooperative_groups.h>

// Launched cooperatively, with at most 16 blocks of 256 threads.
__global__ void gossip(const int *partner, unsigned *value, unsigned *spare, int n, int rounds)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = gridDim.x * blockDim.x;

    // In each round: read from one array, write to the other, and wait for the whole grid.
}
