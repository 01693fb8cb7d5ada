#include <cooperative_groups.h>

#define TILE 16

namespace cg = cooperative_groups;

template <int N>
struct Dot {
    static __device__ float of(const float *x, const float *y, int stride)
    {
        return Dot<N - 1>::of(x, y, stride) + x[N - 1] * y[(N - 1) * stride];
    }
};

template <>
struct Dot<0> {
    static __device__ float of(const float *, const float *, int) { return 0.0f; }
};

__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    const auto block = cg::this_thread_block();
    const dim3 t = block.thread_index();
    const int row = block.group_index().y * TILE + t.y;
    const int column = block.group_index().x * TILE + t.x;

    float entry{};
    for (int depth = 0; depth < k; depth += TILE) {
        const int remaining = k - depth;
        tile_a[t.y][t.x] = (row >= m || t.x >= remaining) ? 0.0f : (a + depth)[row * k + t.x];
        tile_b[t.y][t.x] = (column >= n || t.y >= remaining) ? 0.0f : (b + depth * n)[t.y * n + column];
        block.sync();
        entry += Dot<TILE>::of(tile_a[t.y], &tile_b[0][t.x], TILE);
        block.sync();
    }

    if (row < m && column < n) {
        c[row * n + column] = entry;
    }
}
