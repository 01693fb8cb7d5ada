#define TILE 16

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;

    // For each step along k: load the two tiles, then add up their products.
    float sum = 0.0f;
    int numTiles = (k + TILE - 1) / TILE;
    for (int t = 0; t < numTiles; t++) {
        int aCol = t * TILE + threadIdx.x;
        int bRow = t * TILE + threadIdx.y;
        tile_a[threadIdx.y][threadIdx.x] = (row < m && aCol < k) ? a[row * k + aCol] : 0.0f;
        tile_b[threadIdx.y][threadIdx.x] = (bRow < k && column < n) ? b[bRow * n + column] : 0.0f;
        __syncthreads();

        for (int i = 0; i < TILE; i++)
            sum += tile_a[threadIdx.y][i] * tile_b[i][threadIdx.x];
        __syncthreads();
    }

    if (row < m && column < n)
        c[row * n + column] = sum;
}
