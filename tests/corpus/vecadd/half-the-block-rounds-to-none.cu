//! verdict: failed
//! finding: output-not-written
//! why: half the threads do two elements each, and half of a one-thread block is nobody
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  int half = blockDim.x / 2;
  if ((int)threadIdx.x >= half) return;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
  if (i + half < n) c[i + half] = a[i + half] + b[i + half];
}
