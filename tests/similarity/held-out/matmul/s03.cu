#define TILE 16

struct Mat { const float *p; int h, w; };

__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
  __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
  int row = blockIdx.y * TILE + threadIdx.y;
  int column = blockIdx.x * TILE + threadIdx.x;
  Mat A = {a, m, k}, B = {b, k, n};
  float sum = 0.0f;
  for (int t = 0; t * TILE < k; t++) {
    // A
    int ra = blockIdx.y * TILE + threadIdx.y, ca = t * TILE + threadIdx.x;
    float va = 0.0f;
    if (ra < A.h && ca < A.w) va = A.p[ra * A.w + ca];
    tile_a[threadIdx.y][threadIdx.x] = va;
    // B
    int rb = t * TILE + threadIdx.y, cb = blockIdx.x * TILE + threadIdx.x;
    float vb = 0.0f;
    if (rb < B.h && cb < B.w) vb = B.p[rb * B.w + cb];
    tile_b[threadIdx.y][threadIdx.x] = vb;
    __syncthreads();
    float d = 0.0f;
    for (int i = 0; i < TILE; i++) d += tile_a[threadIdx.y][i] * tile_b[i][threadIdx.x];
    sum += d;
    __syncthreads();
  }
  bool ok = row < m && column < n;
  if (ok) c[row * n + column] = sum;
}
