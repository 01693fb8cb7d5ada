#define TILE 16

// Whole tiles first (no test on k needed), then the ragged one if there is one.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;
    const unsigned tr = threadIdx.y, tc = threadIdx.x;

    // Threads past the edge just repeat the last row/column; their result is dropped.
    const float *a_row = a + min(row, m - 1) * k;
    const float *b_col = b + min(column, n - 1);

    const int tail = k % TILE, body = k - tail;
    float total = 0;

    for (int p = 0; p != body; p += TILE) {
        tile_a[tr][tc] = a_row[p + tc];
        tile_b[tr][tc] = b_col[(p + tr) * n];
        __syncthreads();
        for (int q = 0; q < TILE; q++) total += tile_a[tr][q] * tile_b[q][tc];
        __syncthreads();
    }

    if (tail) {
        if (tc < tail) tile_a[tr][tc] = a_row[body + tc];
        if (tr < tail) tile_b[tr][tc] = b_col[(body + tr) * n];
        __syncthreads();
        for (int q = 0; q < tail; q++) total += tile_a[tr][q] * tile_b[q][tc];
    }

    if (row < m && column < n) c[row * n + column] = total;
}
