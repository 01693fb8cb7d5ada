//! verdict: failed
//! finding: data-race
//! why: even and odd blocks take different locks but add to the same total
__device__ int locks[2];

// The sum of the block's elements, valid in thread 0.
__device__ float blockSum(const float *in, int n) {
  __shared__ float perWarp[8];
  int i = blockIdx.x * 256 + threadIdx.x;
  float v = i < n ? in[i] : 0.0f;
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffffu, v, d);
  if (threadIdx.x % 32 == 0) perWarp[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x == 0)
    for (int w = 1; w < 8; w++) v += perWarp[w];
  return v;
}
__global__ void reduce(const float *in, float *out, int n) {
  float v = blockSum(in, n);
  if (threadIdx.x == 0) {
    int *lock = &locks[blockIdx.x % 2];
    while (atomicCAS(lock, 0, 1) != 0) __nanosleep(100);
    __threadfence();
    out[0] += v; //! here
    __threadfence();
    atomicExch(lock, 0);
  }
}
