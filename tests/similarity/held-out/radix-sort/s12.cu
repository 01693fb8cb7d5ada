#include <cstdio>

const int BLOCK = 256;
const int TILE = 2 * BLOCK;

#define BIT_OF(x) (((x) >> bit) & 1u)
#define NODE(d) ((threadIdx.x + 1) * (d) * 2 - 1)
#define SAFE(call) { cudaError_t rc = call; if (rc != cudaSuccess) printf("%s failed: %s\n", #call, cudaGetErrorString(rc)); }

__global__ void relocate(const unsigned *src, unsigned *dst, const unsigned *inTile,
                         const unsigned *tileSum, int tiles, int n, int bit) {
  int g = blockIdx.x * blockDim.x + threadIdx.x;
  if (g < n) {
    unsigned v = src[g];
    unsigned all = tileSum[tiles - 1];
    unsigned left = inTile[g];
    if (g >= TILE) left += tileSum[g / TILE - 1];
    unsigned to = BIT_OF(v) == 0 ? (g - left) : (n - all + left);
    dst[to] = v;
  }
}

__global__ void accumulate(unsigned *tileSum, int tiles) {
  for (int j = 1; j < tiles; j++)
    tileSum[j] += tileSum[j - 1];
}

// leaves to root
__device__ void climb(unsigned *a) {
  for (int d = 1; d < TILE; d *= 2) {
    __syncthreads();
    int p = NODE(d);
    if (p < TILE) a[p] += a[p - d];
  }
  __syncthreads();
}

// root to leaves
__device__ void descend(unsigned *a) {
  for (int d = BLOCK; d >= 1; d /= 2) {
    __syncthreads();
    int p = NODE(d);
    if (p < TILE) {
      unsigned t = a[p - d];
      a[p - d] = a[p];
      a[p] += t;
    }
  }
  __syncthreads();
}

__global__ void blelloch(const unsigned *src, unsigned *inTile, unsigned *tileSum, int n, int bit) {
  int o = TILE * blockIdx.x;
  __shared__ unsigned a[TILE];
  for (int j = threadIdx.x; j < TILE; j += BLOCK)
    a[j] = (o + j < n) ? BIT_OF(src[o + j]) : 0u;
  climb(a);
  if (threadIdx.x == 0) {
    tileSum[blockIdx.x] = a[TILE - 1];
    a[TILE - 1] = 0;
  }
  descend(a);
  for (int j = threadIdx.x; j < TILE; j += BLOCK)
    if (o + j < n) inTile[o + j] = a[j];
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit) {
  unsigned *tileSum, *inTile;
  int tiles = (n + TILE - 1) / TILE;
  SAFE(cudaMalloc((void **)&tileSum, tiles * sizeof(unsigned)));
  SAFE(cudaMalloc((void **)&inTile, n * sizeof(unsigned)));
  blelloch<<<tiles, BLOCK>>>(in, inTile, tileSum, n, bit);
  accumulate<<<1, 1>>>(tileSum, tiles);
  relocate<<<2 * tiles, BLOCK>>>(in, out, inTile, tileSum, tiles, n, bit);
  SAFE(cudaDeviceSynchronize());
  SAFE(cudaFree(tileSum));
  SAFE(cudaFree(inTile));
}
