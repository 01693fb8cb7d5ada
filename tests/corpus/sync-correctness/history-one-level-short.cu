//! verdict: failed
//! finding: out-of-bounds
//! why: eight steps after the starting value need nine entries, and the local array has eight
__device__ void record(int *history, int level, int v) { history[level] = v; } //! here
__global__ void scan(const int *in, int *out, int n) {
  __shared__ int s[256];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  int history[8];
  int level = 0;
  record(history, 0, i < n ? in[i] : 0);
  for (int d = 1; d < blockDim.x; d *= 2, level++) {
    s[t] = history[level];
    __syncthreads();
    record(history, level + 1, history[level] + (t >= d ? s[t - d] : 0)); //! here
    __syncthreads();
  }
  if (i < n) out[i] = history[level]; //! here
}
