#define TILE 16

// Whole tiles first (no test on k needed), then the ragged one if there is one.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float shA[TILE][TILE], shB[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int col = blockIdx.x * TILE + threadIdx.x;
    const unsigned ty = threadIdx.y, tx = threadIdx.x;

    // Threads past the edge just repeat the last row/col; their result is dropped.
    const float *pA = a + min(row, m - 1) * k;
    const float *pB = b + min(col, n - 1);

    const int rest = k % TILE, full = k - rest;
    float sum = 0;

    for (int t = 0; t != full; t += TILE) {
        shA[ty][tx] = pA[t + tx];
        shB[ty][tx] = pB[(t + ty) * n];
        __syncthreads();
        for (int i = 0; i < TILE; i++) sum += shA[ty][i] * shB[i][tx];
        __syncthreads();
    }

    if (rest) {
        if (tx < rest) shA[ty][tx] = pA[full + tx];
        if (ty < rest) shB[ty][tx] = pB[(full + ty) * n];
        __syncthreads();
        for (int i = 0; i < rest; i++) sum += shA[ty][i] * shB[i][tx];
    }

    if (row < m && col < n) c[row * n + col] = sum;
}
