//! verdict: passed
//! why: a lane's store reaches the next warp through a chain: __syncwarp, another lane's fence and flag, and __syncwarp again
__device__ int warpScan(int v) {
  for (int d = 1; d < 32; d <<= 1) {
    int below = __shfl_up_sync(0xffffffffu, v, d);
    if ((threadIdx.x & 31) >= d) v += below;
  }
  return v;
}
__global__ void scan(const int *in, int *out, int n) {
  __shared__ int result[256];
  __shared__ int ready[8];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  const int warp = t / 32, lane = t % 32;
  if (t < 8) ready[t] = 0;
  __syncthreads();
  int v = warpScan(i < n ? in[i] : 0);
  if (warp > 0) {
    if (lane == 9) {
      while (atomicOr(&ready[warp - 1], 0) == 0) {}
      __threadfence_block();
    }
    __syncwarp();
    v += result[warp * 32 - 1];
  }
  result[t] = v;
  __syncwarp();
  if (lane == 4) {
    __threadfence_block();
    atomicOr(&ready[warp], 1);
  }
  if (i < n) out[i] = v;
}
