#include <utility>

const int BLOCK = 256;

#define GID (int)(blockIdx.x * blockDim.x + threadIdx.x)

// e has n+1 entries and is shifted by one, so an inclusive scan of it is exclusive
__global__ void init(const unsigned *in, int *e, int n, int bit) {
  if (GID == 0) e[0] = 0;
  else if (GID <= n) e[GID] = 1 - ((in[GID-1] >> bit) & 1);
}

__global__ void hs_step(const int *src, int *dst, int m, int d) {
  if (GID < m) dst[GID] = src[GID] + (GID >= d ? src[GID-d] : 0);
}

// f[i] = number of 0-keys before i
__global__ void permute(const unsigned *in, unsigned *out, const int *f, int n) {
  int i = GID;
  if (i >= n) return;
  bool is_zero = f[i+1] != f[i];
  int t = i - f[i] + f[n];
  out[is_zero ? f[i] : t] = in[i];
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit) {
  int m = n + 1, G = n / BLOCK + 1;
  int *mem;
  cudaMalloc(&mem, 2 * m * sizeof(int));
  int *p = mem, *q = mem + m;

  init<<<G, BLOCK>>>(in, p, n, bit);
  for (int d = 1; d < m; d *= 2) {
    hs_step<<<G, BLOCK>>>(p, q, m, d);
    std::swap(p, q);
  }
  permute<<<G, BLOCK>>>(in, out, p, n);
  cudaFree(mem);
}
