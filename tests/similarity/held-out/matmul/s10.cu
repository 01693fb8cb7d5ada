#define TILE 16

__device__ int countPhases(int len) {
  int p = len / 16;
  if (len % 16) p++;
  return p;
}

__device__ float addProducts(float start, float l[TILE][TILE], float r[TILE][TILE]) {
  int q = 0;
  while (q < 16) {
    start += l[threadIdx.y][q] * r[q][threadIdx.x];
    ++q;
  }
  return start;
}

// C = A x B with shared memory tiles
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
  int gc = blockIdx.x * TILE + threadIdx.x;
  int gr = blockIdx.y * TILE + threadIdx.y;
  __shared__ float subA[TILE][TILE], subB[TILE][TILE];
  float cell = 0;
  int phases = countPhases(k);

  for (int p = 0; p != phases; ++p) {
    subB[threadIdx.y][threadIdx.x] = 0;
    if (gc < n && 16 * p + threadIdx.y < k) {
      int posB = gc + n * (16 * p + threadIdx.y);
      subB[threadIdx.y][threadIdx.x] = b[posB];
    }
    subA[threadIdx.y][threadIdx.x] = 0;
    if (gr < m && 16 * p + threadIdx.x < k) {
      int posA = k * gr + 16 * p + threadIdx.x;
      subA[threadIdx.y][threadIdx.x] = a[posA];
    }
    __syncthreads();
    cell = addProducts(cell, subA, subB);
    __syncthreads();
  }

  // edge threads write nothing
  if (gr < m && gc < n) c[gr * n + gc] = cell;
}
