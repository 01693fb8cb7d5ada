//! verdict: failed
//! finding: wrong-output
//! says: 11 bits
//! why: the accumulator is of halves, and is widened only at the end
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void gemm(const half *a, const half *b, float *c, int m, int n, int k)
{
    __shared__ __align__(32) half done[4][256];
    int warp = threadIdx.x / 32, row = blockIdx.y * 32 + warp / 2 * 16, col = blockIdx.x * 32 + warp % 2 * 16;
    if (row >= m || col >= n) return;
    fragment<matrix_a, 16, 16, 16, half, row_major> x;
    fragment<matrix_b, 16, 16, 16, half, row_major> y;
    fragment<accumulator, 16, 16, 16, half> z;
    fill_fragment(z, __float2half(0));
    for (int p = 0; p < k; p += 16) {
        load_matrix_sync(x, a + row * k + p, k);
        load_matrix_sync(y, b + p * n + col, n);
        mma_sync(z, x, y, z);
    }
    store_matrix_sync(done[warp], z, 16, mem_row_major);
    __syncwarp();
    for (int e = threadIdx.x % 32; e < 256; e += 32) c[(row + e / 16) * n + col + e % 16] = done[warp][e];
}
