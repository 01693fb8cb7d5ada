//! verdict: failed
//! finding: warp-mask
//! why: seven lanes scan the totals in reverse lane order, and the top one adds a value from lane 7, which is not taking part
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
  __syncthreads();
  if (t < 7) {
    int sum = totals[6 - t];
    for (int d = 1; d < 8; d *= 2) {
      int got = __shfl_down_sync(0x7f, sum, d, 8); //! here
      if (t + d < 8) sum += got; //! here
    }
    totals[6 - t] = sum; //! here
  }
  __syncthreads();
  if (i < n) out[i] = v + (t >= 32 ? totals[t / 32 - 1] : 0);
}
