//! verdict: failed
//! finding: misaligned-access
//! why: rows of three floats put every odd thread's float2 at an address that is not a multiple of eight
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  __shared__ __align__(16) float rows[1024][3];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (i < n) *reinterpret_cast<float2 *>(rows[t]) = make_float2(a[i], b[i]); //! here
  __syncthreads();
  int other = blockDim.x - 1 - t, j = i - t + other;
  if (j < n) c[j] = rows[other][0] + rows[other][1];
}
