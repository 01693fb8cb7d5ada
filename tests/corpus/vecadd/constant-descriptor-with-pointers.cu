//! verdict: passed
//! why: a constant table holds addresses of device data and functions, all set by static initialisers
typedef float (*Op)(float, float);
__device__ float plus(float x, float y) { return x + y; }
__device__ float minus(float x, float y) { return x - y; }
__device__ float signs[3] = {7.0f, 1.0f, -1.0f};

struct Recipe {
  char tag;
  const float *sign;
  Op op;
  short unused[3];
};
__constant__ Recipe recipes[2] = {{'p', &signs[1], plus, {1}}, {'m', signs + 2, minus, {}}};
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (i < n) {
    Recipe r = recipes[__popc(i) & 1];
    c[i] = r.op(a[i], *r.sign * b[i]) + r.unused[2];
  }
}
