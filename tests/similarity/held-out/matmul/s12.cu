#define TILE 16

// Element (r, c) of a rows x cols matrix, or zero outside of it.
__device__ __forceinline__ float at_or_zero(const float* mat, int rows, int cols, int r, int c) {
  if (r >= rows || c >= cols) return 0.f;
  return mat[static_cast<size_t>(r) * cols + c];
}

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
  const int y = threadIdx.y, x = threadIdx.x;
  const int row = blockIdx.y * TILE + y;
  const int column = blockIdx.x * TILE + x;

  float acc = 0.f;
  for (int k0 = 0; k0 < k; k0 += TILE) {
    tile_a[y][x] = at_or_zero(a, m, k, row, k0 + x);
    tile_b[y][x] = at_or_zero(b, k, n, k0 + y, column);
    __syncthreads();
#pragma unroll
    for (int kk = 0; kk < TILE; ++kk) acc = fmaf(tile_a[y][kk], tile_b[kk][x], acc);
    __syncthreads();
  }

  if (row >= m || column >= n) return;
  c[static_cast<size_t>(row) * n + column] = acc;
}
