//! verdict: passed
//! why: at each level the slots that are read are not among those written, so one barrier a level is enough
template <int HALF>
__device__ void levels(int *s, int t) {
  if constexpr (HALF < 256) {
    if (t & HALF) s[t] += s[(t & ~(HALF - 1)) - 1];
    __syncthreads();
    levels<HALF * 2>(s, t);
  }
}
__global__ void scan(const int *in, int *out, int n) {
  extern __shared__ int pool[];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  int *s = pool + 256;
  s[t] = i < n ? in[i] : 0;
  __syncthreads();
  levels<1>(s, t);
  if (i < n) out[i] = s[t];
}
