//! verdict: failed
//! finding: barrier-divergence
//! why: threads with nothing to add return from the lambda between its two barriers
__global__ void scan(const int *in, int *out, int n) {
  __shared__ int s[256];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? in[i] : 0;
  __syncthreads();
  auto step = [&](int d) {
    int add = t >= d ? s[t - d] : 0;
    __syncthreads(); //! here
    if (t < d) return; //! here
    s[t] += add;
    __syncthreads(); //! here
  };
  for (int d = 1; d < 256; d *= 2) step(d); //! here
  if (i < n) out[i] = s[t];
}
