//! verdict: failed
//! finding: out-of-bounds
//! why: the index is narrowed to a signed char, so from element 128 on it reads in front of the constant table
__constant__ float bias[256];

__device__ float biasFor(signed char code) { return bias[code]; } //! here
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (i < n) c[i] = a[i] + b[i] + biasFor(i % 256); //! here
}
