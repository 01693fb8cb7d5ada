//! verdict: passed
//! why: the mask names exactly the lanes that hold elements, in blocks of one thread too, and each reads a lane inside it
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  int lane = t % warpSize;
  int live = min(min(warpSize, (int)blockDim.x - (t - lane)), n - (i - lane));
  if (lane >= live) return;
  unsigned mask = 0xffffffffu >> (32 - live);
  int mirror = live - 1 - lane;
  double packed = __hiloint2double(__float_as_int(a[i]), __float_as_int(b[i]));
  long long theirs = __shfl_sync(mask, __double_as_longlong(packed), mirror);
  c[i - lane + mirror] = __int_as_float((int)(theirs >> 32)) + __int_as_float((int)theirs);
}
