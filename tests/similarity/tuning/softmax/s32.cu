#define BLOCK 256

__global__ void softmax(const float *in, float *out, int width) {
  int wid = threadIdx.x >> 5, lid = threadIdx.x & 31;
  float *y = out + width * blockIdx.x;
  const float *x = in + width * blockIdx.x;
  __shared__ float total;
  __shared__ float top;
  __shared__ float perWarp[32];
  float add = 0, big = -1e30f;

  /* maximum: first in each warp, then warp 0 finishes */
  int j = threadIdx.x;
  while (j < width) { big = fmaxf(big, x[j]); j += blockDim.x; }
  for (int d = 16; d >= 1; d >>= 1) big = fmaxf(big, __shfl_down_sync(0xffffffff, big, d));
  if (!lid) perWarp[wid] = big;
  __syncthreads();
  if (!wid) {
    big = lid >= BLOCK / 32 ? -1e30f : perWarp[lid];
    for (int d = 16; d >= 1; d >>= 1) big = fmaxf(big, __shfl_down_sync(0xffffffff, big, d));
    if (!lid) top = big;
  }
  __syncthreads();

  /* sum, same pattern */
  j = threadIdx.x;
  while (j < width) {
    float p = expf(x[j] - top);
    add = add + p;
    y[j] = p;
    j += blockDim.x;
  }
  for (int d = 16; d >= 1; d >>= 1) add = add + __shfl_down_sync(0xffffffff, add, d);
  if (!lid) perWarp[wid] = add;
  __syncthreads();
  if (!wid) {
    add = lid >= BLOCK / 32 ? 0 : perWarp[lid];
    for (int d = 16; d >= 1; d >>= 1) add = add + __shfl_down_sync(0xffffffff, add, d);
    if (!lid) total = add;
  }
  __syncthreads();

  /* divide */
  j = threadIdx.x;
  while (j < width) { y[j] = y[j] / total; j += blockDim.x; }
}
