//! verdict: failed
//! finding: uninitialized-read
//! why: there are nine bins and eight are cleared, so the ninth is added to and read without ever being set
__global__ void reduce(const float *in, float *out, int n) {
  __shared__ float bins[9];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t < 8) bins[t] = 0.0f;
  __syncthreads();
  if (i < n) atomicAdd(&bins[t / 30], in[i]); //! here
  __syncthreads();
  if (t < 9) atomicAdd(out, bins[t]); //! here
}
