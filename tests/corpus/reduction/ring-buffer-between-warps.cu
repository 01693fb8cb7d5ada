//! verdict: passed
//! why: a two-slot ring is handed back and forth by fenced volatile counters, which order both the reads and the reuse
__device__ float warpSum(float v) {
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffffu, v, d);
  return v;
}
__global__ void reduce(const float *in, float *out, int n) {
  __shared__ float perWarp[8], ring[2];
  __shared__ volatile int written, taken;
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  float v = warpSum(i < n ? in[i] : 0.0f);
  if (t % 32 == 0) perWarp[t / 32] = v;
  if (t == 0) {
    written = 0;
    taken = 0;
  }
  __syncthreads();
  if (t == 200) {
    for (int k = 0; k < 8; k++) {
      while (k - taken >= 2) {}
      __threadfence_block();
      ring[k % 2] = perWarp[k];
      __threadfence_block();
      written = k + 1;
    }
  } else if (t == 3) {
    float sum = 0.0f;
    for (int k = 0; k < 8; k++) {
      while (written <= k) {}
      __threadfence_block();
      sum += ring[k % 2];
      __threadfence_block();
      taken = k + 1;
    }
    out[blockIdx.x] = sum;
  }
}
