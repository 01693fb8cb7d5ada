//! verdict: passed
//! why: the packed record's floats sit at odd addresses, which the compiler reads bytewise; the clock only times the work
#include <cstdio>

struct __attribute__((packed)) Record {
  char flag;
  float x;
  short pad;
  float y;
};
__device__ __noinline__ float total(const Record *r) { return r->x + r->y; }
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  __shared__ Record records[1024];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  long long started = clock64();
  records[t].flag = i < n;
  if (i < n) {
    records[t].x = a[i];
    records[t].y = b[i];
  }
  __syncthreads();
  int other = blockDim.x - 1 - t;
  if (records[other].flag) c[i - t + other] = total(&records[other]);
  if (i == 0) printf("first block: %lld cycles\n", clock64() - started);
}

int main() {
  const int n = 300;
  float *v;
  cudaMallocManaged(&v, 3 * n * sizeof(float));
  for (int k = 0; k < 2 * n; k++) v[k] = k + 1;
  vecadd<<<3, 128>>>(v, v + n, v + 2 * n, n);
  cudaDeviceSynchronize();
  printf("%g\n", v[2 * n]);
  cudaFree(v);
}
