#define TILE 16

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;

    int local_row = threadIdx.y;
    int local_col = threadIdx.x;
    float c_val = 0.0;

    // a is m x k
    // b is k x n
    // c is m x n
    for (int tile_idx = 0; tile_idx < (k - 1) / TILE + 1; tile_idx++) {
        int start = tile_idx * TILE;

        // load a
        bool in_a = row < m && start + local_col < k;
        tile_a[local_row][local_col] = in_a ? a[row * k + start + local_col] : 0;

        // load b
        bool in_b = start + local_row < k && column < n;
        tile_b[local_row][local_col] = in_b ? b[(start + local_row) * k + column] : 0;

        __syncthreads();

        // only the threads that own an element have to multiply
        if (row < m && column < n) {
            for (int e = 0; e < TILE; e++) {
                c_val += tile_a[local_row][e] * tile_b[e][local_col];
            }
        }

        __syncthreads();
    }

    if (row < m && column < n) {
        c[row * n + column] = c_val;
    }
}
