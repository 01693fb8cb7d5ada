#include <mma.h>

using namespace nvcuda;

// Launched with blocks of 128 threads: four warps, for 2 x 2 tiles of c.
__global__ void gemm(const half *a, const half *b, float *c, int m, int n, int k)
{
    int warp = threadIdx.x / 32;
    int row = blockIdx.y * 32 + warp / 2 * 16;
    int column = blockIdx.x * 32 + warp % 2 * 16;

    // For each step of 16 along k: load a tile of a and a tile of b, and add their product. Then store the sum.
}
