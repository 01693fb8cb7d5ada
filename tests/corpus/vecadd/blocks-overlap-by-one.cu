//! verdict: passed
//! finding: same-value-race
//! why: the inclusive bound makes each block also store the next block's first element, with the same value
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  int first = blockIdx.x * blockDim.x;
  int last = min(first + (int)blockDim.x, n - 1);
  for (int i = first + threadIdx.x; i <= last; i += blockDim.x)
    c[i] = a[i] + b[i]; //! here
}
