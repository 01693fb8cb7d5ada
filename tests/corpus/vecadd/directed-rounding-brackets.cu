//! verdict: passed
//! why: the sums rounded down and up bracket the nearest one, and the double sum narrowed to float is that nearest one
#include <cassert>
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (i >= n) return;
  float low = __fadd_rd(a[i], b[i]), high = __fmaf_ru(a[i], 1.0f, b[i]);
  assert(low == high || nextafterf(low, INFINITY) == high);
  double wide = __dadd_rn(a[i], b[i]);
  assert(low <= wide && wide <= high);
  float nearest = __double2float_rn(wide);
  assert(nearest == low || nearest == high);
  c[i] = nearest;
}
