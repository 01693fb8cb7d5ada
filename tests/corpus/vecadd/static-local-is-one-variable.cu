//! verdict: failed
//! finding: data-race
//! why: a static local of a device function is one variable for the whole grid
__device__ const float &sumOf(float x, float y) {
  static float result;
  result = x + y; //! here
  return result;
}
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  if (threadIdx.x != 0) return;
  int first = blockIdx.x * blockDim.x;
  for (int i = first; i < min(n, first + (int)blockDim.x); i++)
    c[i] = sumOf(a[i], b[i]); //! here
}
