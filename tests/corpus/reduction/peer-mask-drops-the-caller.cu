//! verdict: failed
//! finding: warp-mask
//! why: each lane clears its own bit from the mask of peers and then passes that mask to __syncwarp
__global__ void reduce(const float *in, float *out, int n) {
  __shared__ float tile[256];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  const int lane = t % 32;
  tile[t] = i < n ? in[i] : 0.0f;
  __syncwarp();
  unsigned others = __match_any_sync(0xffffffffu, lane / 8) & ~(1u << lane);
  __syncwarp(others); //! here
  if (lane % 8 == 0) {
    float sum = tile[t];
    for (; others; others &= others - 1) sum += tile[t - lane + __ffs(others) - 1];
    atomicAdd(out + blockIdx.x, sum);
  }
}
