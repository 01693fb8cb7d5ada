//! verdict: failed
//! finding: barrier-divergence
//! why: threads with an element never evaluate the barrier on the right of ||, and go on to a different one
__global__ void reduce(const float *in, float *out, int n) {
  __shared__ float tile[256];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  tile[t] = i < n ? in[i] : 0.0f;
  bool blockHasWork = i < n || __syncthreads_or(i < n); //! here
  __syncthreads(); //! here
  if (t == 0 && blockHasWork) {
    float sum = 0.0f;
    for (int k = 0; k < 256; k++) sum += tile[k];
    out[blockIdx.x] = sum;
  }
}
