//! verdict: failed
//! finding: time-limit
//! why: a warp with no elements returns while holding the lock, so the next one waits for ever
__device__ float warpSum(float v) {
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffffu, v, d);
  return v;
}
__device__ void contribute(int *lock, float *total, float v, bool empty) {
  while (atomicExch(lock, 1) == 1) {} //! here
  __threadfence_block();
  if (empty) return; //! here
  *total += v;
  __threadfence_block();
  atomicExch(lock, 0);
}
__global__ void reduce(const float *in, float *out, int n) {
  __shared__ int lock;
  __shared__ float total;
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t == 0) {
    lock = 0;
    total = 0.0f;
  }
  __syncthreads();
  float v = warpSum(i < n ? in[i] : 0.0f);
  if (t % 32 == 0) contribute(&lock, &total, v, i >= n); //! here
  __syncthreads(); //! here
  if (t == 0) out[blockIdx.x] = total;
}
