#include "solve.h"
#include <cstdio>
#include <cstdlib>

#define CUDA_CHECK(call)                                                      \
  do {                                                                        \
    cudaError_t err = (call);                                                 \
    if (err != cudaSuccess) {                                                 \
      fprintf(stderr, "%s:%d %s\n", __FILE__, __LINE__,                       \
              cudaGetErrorString(err));                                       \
      exit(1);                                                                \
    }                                                                         \
  } while (0)

constexpr int kThreads = 512;
constexpr int kSection = 2 * kThreads;

// Brent-Kung: each thread is responsible for two elements of the section.
__global__ void BrentKung(const float* x, float* y, float* aux, int len) {
  __shared__ float xy[kSection];
  const int first = blockIdx.x * kSection + threadIdx.x;
  const int second = first + kThreads;
  xy[threadIdx.x] = first < len ? x[first] : 0.f;
  xy[threadIdx.x + kThreads] = second < len ? x[second] : 0.f;

  // reduction tree
  for (int stride = 1; stride <= kThreads; stride <<= 1) {
    __syncthreads();
    const int index = (threadIdx.x + 1) * 2 * stride - 1;
    if (index < kSection) xy[index] += xy[index - stride];
  }
  // distribution tree
  for (int stride = kSection / 4; stride > 0; stride >>= 1) {
    __syncthreads();
    const int index = (threadIdx.x + 1) * 2 * stride - 1;
    if (index + stride < kSection) xy[index + stride] += xy[index];
  }
  __syncthreads();

  if (first < len) y[first] = xy[threadIdx.x];
  if (second < len) y[second] = xy[threadIdx.x + kThreads];
  if (aux != nullptr && threadIdx.x == 0) aux[blockIdx.x] = xy[kSection - 1];
}

// Launched for every section but the first.
__global__ void Fixup(float* y, const float* aux, int len) {
  const float carry = aux[blockIdx.x];
  const int pos = (blockIdx.x + 1) * kSection + threadIdx.x;
  if (pos < len) y[pos] += carry;
  if (pos + kThreads < len) y[pos + kThreads] += carry;
}

void solve(const float* in, float* out, int n) {
  if (n <= kSection) {
    BrentKung<<<1, kThreads>>>(in, out, nullptr, n);
    CUDA_CHECK(cudaGetLastError());
    return;
  }
  const int sections = (n - 1) / kSection + 1;
  float* aux = nullptr;
  CUDA_CHECK(cudaMalloc(&aux, 2 * sections * sizeof(float)));
  BrentKung<<<sections, kThreads>>>(in, out, aux, n);
  CUDA_CHECK(cudaGetLastError());
  solve(aux, aux + sections, sections);
  Fixup<<<sections - 1, kThreads>>>(out, aux + sections, n);
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaFree(aux));
}
