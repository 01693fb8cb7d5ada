#include <assert.h>
#include <stdio.h>

#define TILE 16
#define DEBUG 0

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
  __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
  int row = blockIdx.y * TILE + threadIdx.y;
  int column = blockIdx.x * TILE + threadIdx.x;
  assert(blockDim.x == TILE && blockDim.y == TILE);

  int padded_k = (k + 15) & ~15;
  float accum = 0;

  for (int off = 0; off < padded_k; off += TILE) {
    // 1. load
    int a_r = row, a_c = off + threadIdx.x;
    int b_r = off + threadIdx.y, b_c = column;
    if (a_r >= m || a_c >= k) {
      tile_a[threadIdx.y][threadIdx.x] = 0;
    } else {
      tile_a[threadIdx.y][threadIdx.x] = a[a_r * k + a_c];
    }
    if (b_r >= k || b_c >= n) {
      tile_b[threadIdx.y][threadIdx.x] = 0;
    } else {
      tile_b[threadIdx.y][threadIdx.x] = b[b_r * n + b_c];
    }
    __syncthreads();

#if DEBUG
    if (row == 0 && column == 0)
      for (int d = 0; d < TILE; d++) printf("a %f b %f\n", tile_a[0][d], tile_b[d][0]);
#endif

    // 2. multiply, four at a time
    float *ar = tile_a[threadIdx.y];
    for (int d = 0; d < TILE; d += 4) {
      accum += ar[d] * tile_b[d][threadIdx.x];
      accum += ar[d + 1] * tile_b[d + 1][threadIdx.x];
      accum += ar[d + 2] * tile_b[d + 2][threadIdx.x];
      accum += ar[d + 3] * tile_b[d + 3][threadIdx.x];
    }
    __syncthreads();
  }

  int out_idx = row * n + column;
  if (column < n && out_idx < m * n) c[out_idx] = accum;
}
