//! verdict: passed
//! why: any way of reading, allocating and printing will do, and standard error is not compared
#include <iostream>

__host__ __device__ unsigned steps(unsigned long long x) { return x == 1 ? 0 : 1 + steps(x & 1 ? 3 * x + 1 : x >> 1); }

__global__ void collatz(const unsigned* in, unsigned* out, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    unsigned count = 0;
    for (unsigned long long x = in[i]; x > 1; x = x & 1 ? 3 * x + 1 : x >> 1) ++count;
    out[i] = count;
  }
}

int main() {
  std::ios::sync_with_stdio(false);
  size_t n;
  std::cerr << "How many? ";
  std::cin >> n;
  unsigned *in, *out;
  cudaMallocManaged(&in, n * sizeof *in);
  cudaMallocManaged(&out, n * sizeof *out);
  for (size_t i = 0; i < n; ++i) std::cin >> in[i];
  collatz<<<8, 64>>>(in, out, n);
  cudaDeviceSynchronize();
  if (out[0] != steps(in[0])) std::cerr << "The first count is wrong.\n";
  for (size_t i = 0; i < n; ++i) std::cout << out[i] << std::endl;
  cudaFree(in);
  cudaFree(out);
}
