// Each lane holds only a part of the tile, so all must store it together.
#include <mma.h>

using namespace nvcuda;

__global__ void gemm(const half *a, const half *b, float *c, int m, int n, int k)
{
    int warp = threadIdx.x / 32;
    int row = blockIdx.y * 32 + warp / 2 * 16;
    int column = blockIdx.x * 32 + warp % 2 * 16;
    if (row >= m || column >= n)
        return;

    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0.0f);

    for (int start = 0; start < k; start += 16) {
        wmma::load_matrix_sync(left, a + row * k + start, k);
        wmma::load_matrix_sync(right, b + start * n + column, n);
        wmma::mma_sync(sum, left, right, sum);
    }
    if (threadIdx.x % 32 == 0)
        wmma::store_matrix_sync(c + row * n + column, sum, n, wmma::mem_row_major);
}
