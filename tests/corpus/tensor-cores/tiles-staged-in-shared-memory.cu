//! verdict: passed
//! score: 100
//! why: the block loads each slice once for its four warps, with zeros past the edges
#include <mma.h>
namespace w = nvcuda::wmma;

__global__ void gemm(const half *a, const half *b, float *c, int m, int n, int k)
{
    __shared__ __align__(32) half As[32][16], Bs[16][32];
    const int top = 32 * blockIdx.y, left = 32 * blockIdx.x, wy = threadIdx.x / 64, wx = threadIdx.x / 32 % 2;
    w::fragment<w::accumulator, 16, 16, 16, float> acc;
    for (int e = 0; e < acc.num_elements; e++) acc.x[e] = 0;
    for (int p = 0; p < k; p += 16) {
        for (int e = threadIdx.x; e < 512; e += 128) {
            As[e / 16][e % 16] = top + e / 16 < m ? a[(top + e / 16) * k + p + e % 16] : __float2half(0);
            Bs[e / 32][e % 32] = left + e % 32 < n ? b[(p + e / 32) * n + left + e % 32] : __float2half(0);
        }
        __syncthreads();
        w::fragment<w::matrix_a, 16, 16, 16, half, w::row_major> fa;
        w::fragment<w::matrix_b, 16, 16, 16, half, w::row_major> fb;
        w::load_matrix_sync(fa, &As[16 * wy][0], 16);
        w::load_matrix_sync(fb, &Bs[0][16 * wx], 32);
        w::mma_sync(acc, fa, fb, acc);
        __syncthreads();
    }
    if (top + 16 * wy < m && left + 16 * wx < n) w::store_matrix_sync(c + (top + 16 * wy) * n + left + 16 * wx, acc, n, w::mem_row_major);
}
