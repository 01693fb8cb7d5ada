//! verdict: failed
//! finding: data-race
//! why: the second lap refills the tile with no barrier after the first lap's mirrored reads
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  __shared__ float tile[1024];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  const int mirror = blockDim.x - 1 - t, j = i - t + mirror;
  const float *operand[2] = {a, b};
  float sum = 0.0f;
  for (int lap = 0; lap < 2; lap++) {
    tile[t] = i < n ? operand[lap][i] : 0.0f; //! here
    __syncthreads();
    sum += tile[mirror]; //! here
  }
  if (j < n) c[j] = sum;
}
