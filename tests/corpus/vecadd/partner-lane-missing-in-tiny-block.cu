//! verdict: failed
//! finding: warp-mask
//! why: in a block of one thread there is no partner lane, and the value shuffled from it is stored
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  float x = i < n ? a[i] : 0.0f;
  float y = i < n ? b[i] : 0.0f;
  float partnersSum = __shfl_xor_sync(0xffffffffu, x + y, 1); //! here
  int j = i ^ 1;
  if (j < n) c[j] = partnersSum; //! here
}
