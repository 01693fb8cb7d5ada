//! verdict: passed
//! why: blocks take turns in ticket order, handing over the plain total with a release store and an acquire load
__device__ unsigned nextTicket, serving;

__device__ unsigned loadAcquire(unsigned *p) {
  unsigned v;
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(v) : "l"(p) : "memory");
  return v;
}
__device__ void storeRelease(unsigned *p, unsigned v) {
  asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(p), "r"(v) : "memory");
}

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
    unsigned ticket = atomicInc(&nextTicket, gridDim.x - 1);
    while (loadAcquire(&serving) != ticket) __nanosleep(40);
    out[0] += v;
    storeRelease(&serving, (ticket + 1) % gridDim.x);
  }
}
