#define TILE 16

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE + 1], tile_b[TILE][TILE + 1];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;
    int j = threadIdx.x, i = threadIdx.y;

    float total = 0, err = 0;

    // For each step along k: load the two tiles, then add up their products.
    int pos = 0;
    while (pos < k)
    {
        int count = min(TILE, k - pos);
        if (row < m && j < count) tile_a[i][j] = a[row*k + pos + j];
        else tile_a[i][j] = 0;
        if (column < n && i < count) tile_b[i][j] = b[pos*n + i*n + column];
        else tile_b[i][j] = 0;
        __syncthreads();

        // compensated sum
        for (int p = 0; count > p; ++p)
        {
            float y = tile_a[i][p] * tile_b[p][j] - err;
            float t = total + y;
            err = (t - total) - y;
            total = t;
        }
        __syncthreads();
        pos += TILE;
    }

    if (row >= m || column >= n) return;
    c[row*n + column] = total;
}
