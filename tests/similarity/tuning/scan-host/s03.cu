#include "solve.h"
#include <iostream>
using namespace std;

#define TX threadIdx.x
#define BX blockIdx.x
#define SYNC __syncthreads()
#define GID (BX * NT + TX)
const int NT = 256;

__global__ void k_add(float *y, const float *t, int n) {
  int p = (int)BX - 1;
  int g = GID;
  if (p >= 0 && g < n) y[g] = y[g] + t[p];
}

__global__ void k_gather(const float *y, float *t, int m) {
  int g = GID;
  if (g < m) t[g] = y[g * NT + NT - 1];
}

__global__ void k_scan(const float *x, float *y, int n) {
  float acc = 0.0f;
  int d = 1;
  int l = TX;
  int g = BX * NT + l;
  __shared__ float sm[NT];
  if (g < n) acc = x[g];
  while (d < NT) {
    sm[l] = acc;
    SYNC;
    if (l - d >= 0) acc = acc + sm[l - d];
    d = d * 2;
    SYNC;
  }
  if (g < n) y[g] = acc;
}

void report(const char *tag) {
  cudaError_t e = cudaGetLastError();
  if (e != cudaSuccess) cout << "CUDA error at " << tag << ": " << cudaGetErrorString(e) << endl;
}

// recursive
void solve(const float *in, float *out, int n) {
  float *t;
  int nb = (n + NT - 1) / NT;
  int m = nb - 1;
  k_scan<<<nb, NT>>>(in, out, n);
  report("k_scan");
  if (m == 0) return; // base case
  cudaMalloc(&t, m * sizeof(float));
  k_gather<<<m / NT + 1, NT>>>(out, t, m);
  report("k_gather");
  solve(t, t, m);
  k_add<<<nb, NT>>>(out, t, n);
  report("k_add");
  cudaFree(t);
}
