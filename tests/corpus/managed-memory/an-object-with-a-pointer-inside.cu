//! verdict: passed
//! score: 100
//! why: the kernels follow a pointer that lies in managed memory, and cudaMemcpy may fill managed memory and wait
struct Picture {
  int n, counts[256] = {};
  unsigned char table[256], *pixels;
  explicit Picture(int n) : n(n) { cudaMallocManaged(&pixels, n); }
  ~Picture() { cudaFree(pixels); }
  void* operator new(size_t bytes) { void* p; cudaMallocManaged(&p, bytes); return p; }
  void operator delete(void* p) { cudaFree(p); }
};

__global__ void count(Picture& p) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < p.n) atomicAdd(&p.counts[p.pixels[i]], 1);
}

__global__ void apply(Picture& p) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < p.n) p.pixels[i] = p.table[p.pixels[i]];
}

void equalise(const unsigned char* in, unsigned char* out, int n) {
  Picture* p = new Picture(n);
  unsigned char* pixels = p->pixels;
  cudaMemcpy(pixels, in, n, cudaMemcpyDefault);
  count<<<(n + 511) / 512, 512>>>(*p);
  cudaDeviceSynchronize();
  for (int v = 0, c = 0; v < 256; ++v) p->table[v] = 255LL * (c += p->counts[v]) / n;
  apply<<<(n + 511) / 512, 512>>>(*p);
  cudaMemcpy(out, pixels, n, cudaMemcpyDefault);
  delete p;
}
