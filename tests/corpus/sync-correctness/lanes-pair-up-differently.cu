//! verdict: failed
//! finding: warp-race
//! why: the __syncwarp joins lanes in pairs, but the next read crosses to the pair below
__global__ void scan(const int *in, int *out, int n) {
  __shared__ int pairSum[128], raw[256], totals[8];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  const int lane = t % 32;
  const unsigned pairMask = 3u << (lane & ~1);
  raw[t] = i < n ? in[i] : 0;
  __syncwarp(pairMask);
  int v = raw[t] + (lane & 1 ? raw[t - 1] : 0);
  if (lane & 1) pairSum[t / 2] = v; //! here
  __syncwarp(pairMask);
  for (int p = (t - lane) / 2; p < t / 2; p++) v += pairSum[p]; //! here
  if (lane == 31) totals[t / 32] = v;
  __syncthreads();
  for (int w = 0; w < t / 32; w++) v += totals[w];
  if (i < n) out[i] = v;
}
