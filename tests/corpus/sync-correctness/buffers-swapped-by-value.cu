//! verdict: failed
//! finding: wrong-output
//! why: the swap works on copies of the pointers, so every step reads the original elements; nothing races
__device__ void swapBuffers(int *x, int *y) {
  int *held = x;
  x = y;
  y = held;
}
__global__ void scan(const int *in, int *out, int n) {
  extern __shared__ int both[];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  int *from = both, *to = both + 256;
  from[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int d = 1; d < 256; d *= 2) {
    to[t] = from[t] + (t >= d ? from[t - d] : 0);
    __syncthreads();
    swapBuffers(from, to);
  }
  if (i < n) out[i] = from[t];
}
