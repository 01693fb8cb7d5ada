//! verdict: failed
//! finding: data-race
//! why: both extern shared arrays start at the same address, so the row sums overwrite elements that another warp still reads
extern __shared__ float elements[];
extern __shared__ float rowSums[];
__global__ void reduce(const float *in, float *out, int n) {
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  elements[t] = i < n ? in[i] : 0.0f;
  __syncthreads();
  if (t % 32 == 0) {
    float sum = 0.0f;
    for (int k = 0; k < 32; k++) sum += elements[t + k]; //! here
    rowSums[t / 32] = sum; //! here
  }
  __syncthreads();
  if (t < 8) atomicAdd(out, rowSums[t]);
}
