//! verdict: failed
//! finding: barrier-divergence
//! why: the first warp and the others wait at two different barriers, although the output is right
__device__ int warpScan(int v) {
  for (int d = 1; d < 32; d <<= 1) {
    int below = __shfl_up_sync(0xffffffffu, v, d);
    if ((threadIdx.x & 31) >= d) v += below;
  }
  return v;
}
__global__ void scan(const int *in, int *out, int n) {
  __shared__ int totals[8];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  int v = warpScan(i < n ? in[i] : 0);
  if (t % 32 == 31) totals[t / 32] = v;
  if (t < 32) {
    __syncthreads(); //! here
  } else {
    __syncthreads(); //! here
    for (int w = 0; w < t / 32; w++) v += totals[w];
  }
  if (i < n) out[i] = v;
}
