#define TILE 16

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;

    // For each step along k: load the two tiles, then add up their products.
    for (int i = 0; i <= k / TILE; i++) {
      float temp = 0;
      int x = threadIdx.x + i * TILE;
      int y = threadIdx.y + i * TILE;

      if (x < k and row < m) {
        tile_a[threadIdx.y][threadIdx.x] = a[row][x];
      } else {
        tile_a[threadIdx.y][threadIdx.x] = 0;
      }
      if (y < k and column < n) {
        tile_b[threadIdx.y][threadIdx.x] = b[y][column];
      } else {
        tile_b[threadIdx.y][threadIdx.x] = 0;
      }
      __syncthreads();

      for (int j = 0; j < TILE; j++) {
        temp += tile_a[threadIdx.y][j] * tile_b[j][threadIdx.x];
      }
    }
    c[row][column] = temp;
}
