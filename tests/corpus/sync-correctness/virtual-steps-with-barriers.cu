//! verdict: passed
//! why: all threads call the same virtual steps in the same order, so they meet at the same barriers
struct Step {
  __device__ virtual void run(int *s, int t, int d) const = 0;
};
struct Up : Step {
  __device__ void run(int *s, int t, int d) const override {
    if ((t + 1) % (2 * d) == 0) s[t] += s[t - d];
    __syncthreads();
  }
};
struct Down : Step {
  __device__ void run(int *s, int t, int d) const override {
    if ((t + 1) % (2 * d) == d && t >= d) s[t] += s[t - d];
    __syncthreads();
  }
};
__global__ void scan(const int *in, int *out, int n) {
  __shared__ int s[256];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? in[i] : 0;
  __syncthreads();
  Up up;
  Down down;
  const Step *steps[2] = {&up, &down};
#pragma unroll 1
  for (int k = 0; k < 15; k++) steps[k / 8]->run(s, t, 1 << (k < 8 ? k : 14 - k));
  if (i < n) out[i] = s[t];
}
