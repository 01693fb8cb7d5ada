//! verdict: failed
//! finding: uninitialized-read
//! why: the helper returns without setting the limit when the block is a partial one, and the guard then uses it
__device__ void blockRange(int n, int &first, int &limit) {
  first = blockIdx.x * blockDim.x;
  if (first + (int)blockDim.x > n) return;
  limit = first + blockDim.x;
}
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  int first, limit; //! here
  blockRange(n, first, limit);
  int i = first + threadIdx.x;
  if (i < n && i < limit) c[i] = a[i] + b[i]; //! here
}
