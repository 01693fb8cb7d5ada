//! verdict: failed
//! finding: warp-mask
//! why: the tile is chosen by the thread's index, where it should be by the warp's
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void gemm(const half *a, const half *b, float *c, int m, int n, int k)
{
    int row = blockIdx.y * 32 + threadIdx.x / 2 * 16, col = blockIdx.x * 32 + threadIdx.x % 2 * 16;
    if (threadIdx.x >= 4 || row >= m || col >= n) return;
    fragment<matrix_a, 16, 16, 16, half, row_major> x;
    fragment<matrix_b, 16, 16, 16, half, row_major> y;
    fragment<accumulator, 16, 16, 16, float> z;
    fill_fragment(z, 0);
    for (int p = 0; p < k; p += 16) {
        load_matrix_sync(x, a + row * k + p, k); //! here
        load_matrix_sync(y, b + p * n + col, n);
        mma_sync(z, x, y, z);
    }
    store_matrix_sync(c + row * n + col, z, n, mem_row_major);
}
