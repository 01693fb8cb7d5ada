#include <iostream>
#include <vector>
const int BLOCK = 256;

__global__ void cnt(const unsigned *a, int n, int bit, int *c) {
  __shared__ int k;
  if (threadIdx.x == 0) k = 0;
  __syncthreads();
  int i = blockIdx.x*blockDim.x + threadIdx.x;
  if (i < n && ((a[i] >> bit) & 1) == 1) atomicAdd(&k, 1);
  __syncthreads();
  if (threadIdx.x == 0) c[blockIdx.x] = k;
}

__global__ void mv(const unsigned *a, unsigned *b, int n, int bit, const int *c, int z) {
  __shared__ int s[BLOCK];
  int i = blockIdx.x*blockDim.x + threadIdx.x;
  if (threadIdx.x > 0 && i < n) s[threadIdx.x] = (a[i-1] >> bit) & 1; // shifted
  else s[threadIdx.x] = 0;
  for (int d = 1; d < BLOCK; d = d*2) {
    __syncthreads();
    int v = s[threadIdx.x];
    if (threadIdx.x >= d) v = v + s[threadIdx.x-d];
    __syncthreads();
    s[threadIdx.x] = v;
  }
  if (i < n) {
    int r = c[blockIdx.x] + s[threadIdx.x], p;
    if (((a[i] >> bit) & 1) == 0) p = i - r;
    else p = z + r;
    b[p] = a[i];
  }
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit) {
  int g = (n+BLOCK-1)/BLOCK, *dc;
  if (cudaMalloc(&dc, g*sizeof(int)) != cudaSuccess) { std::cout << "Out of memory!" << std::endl; return; }
  cnt<<<g, BLOCK>>>(in, n, bit, dc);
  // cpu scan
  std::vector<int> h(g), pre(g+1, 0);
  cudaMemcpy(h.data(), dc, g*sizeof(int), cudaMemcpyDeviceToHost);
  for (int j = 0; j < g; j++) pre[j+1] = pre[j] + h[j];
  cudaMemcpy(dc, pre.data(), g*sizeof(int), cudaMemcpyHostToDevice);
  int z = n - pre[g];
  mv<<<g, BLOCK>>>(in, out, n, bit, dc, z);
  cudaFree(dc);
}
