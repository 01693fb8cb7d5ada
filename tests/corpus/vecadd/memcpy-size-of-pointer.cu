//! verdict: failed
//! finding: out-of-bounds
//! why: sizeof a pointer is eight, so the copy takes two floats and the last thread reads past the input; the extra float is never used
#include <cstring>

__device__ float fetch(const float *from) {
  float held[4];
  memcpy(held, from, sizeof(from)); //! here
  return held[0];
}
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (i < n) c[i] = fetch(a + i) + fetch(b + i); //! here
}
