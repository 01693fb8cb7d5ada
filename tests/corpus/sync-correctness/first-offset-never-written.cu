//! verdict: failed
//! finding: uninitialized-read
//! why: each warp stores its total one slot up, and nobody stores slot 0, which every thread reads
__device__ int warpScan(int v) {
  for (int d = 1; d < 32; d <<= 1) {
    int below = __shfl_up_sync(0xffffffffu, v, d);
    if ((threadIdx.x & 31) >= d) v += below;
  }
  return v;
}
__global__ void scan(const int *in, int *out, int n) {
  extern __shared__ int before[];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  int v = warpScan(i < n ? in[i] : 0);
  if (t % 32 == 31) before[t / 32 + 1] = v;
  __syncthreads();
  for (int w = 0; w <= t / 32; w++) v += before[w]; //! here
  if (i < n) out[i] = v;
}
