//! verdict: passed
//! why: every thread copies into its own two shared slots and waits for each stage before reading it
#include <cuda/pipeline>
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  __shared__ float stage[2][1024];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (i >= n) return;
  auto pipe = cuda::make_pipeline();
  const float *source[2] = {a + i, b + i};
  for (int s = 0; s < 2; s++) {
    pipe.producer_acquire();
    cuda::memcpy_async(&stage[s][t], source[s], sizeof(float), pipe);
    pipe.producer_commit();
  }
  float got[2];
  for (int s = 0; s < 2; s++) {
    pipe.consumer_wait();
    got[s] = stage[s][t];
    pipe.consumer_release();
  }
  c[i] = got[0] + got[1];
}
