#define TILE 16

// Double buffered: the next tiles are fetched while the current ones are used,
// which also leaves a single barrier per step.
__global__ void __launch_bounds__(TILE * TILE)
matmul(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c, int m, int n, int k)
{
    __shared__ float sa[2][TILE][TILE], sb[2][TILE][TILE];
    const int lx = threadIdx.x, ly = threadIdx.y;
    const int row = blockIdx.y * TILE + ly;
    const int column = blockIdx.x * TILE + lx;

    auto fetch = [&](int slot, int from) {
        sa[slot][ly][lx] = row < m && from + lx < k ? __ldg(&a[row * k + from + lx]) : 0.f;
        sb[slot][ly][lx] = column < n && from + ly < k ? __ldg(&b[(from + ly) * n + column]) : 0.f;
    };

    fetch(0, 0);
    float dot = 0.f;
    for (int next = TILE, cur = 0; next - TILE < k; next += TILE, cur ^= 1) {
        __syncthreads();
        if (next < k) fetch(cur ^ 1, next);
#pragma unroll
        for (int e = 0; e < TILE; e++) dot += sa[cur][ly][e] * sb[cur][e][lx];
    }

    if (row < m && column < n) c[row * n + column] = dot;
}
