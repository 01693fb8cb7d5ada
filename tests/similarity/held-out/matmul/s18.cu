#define TILE 16

// Half a warp is one row of the block, so a's tile can stay in registers and be
// passed around with shuffles. Only b needs shared memory.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;

    float res = 0;
    int chunks = (k + TILE - 1) >> 4;
    for (int ch = 0; ch != chunks; ++ch) {
        int along = (ch << 4) | threadIdx.x, down = (ch << 4) | threadIdx.y;

        float my_a = 0, my_b = 0;
        if (along < k && row < m) my_a = a[row * k + along];
        if (down < k && column < n) my_b = b[down * n + column];
        tile_b[threadIdx.y][threadIdx.x] = my_b;
        __syncthreads();

        for (int src = 0; src < TILE; ++src)
            res += __shfl_sync(0xffffffffu, my_a, src, TILE) * tile_b[src][threadIdx.x];
        __syncthreads();
    }
    if (row < m && column < n)
        c[row * n + column] = res;
}
