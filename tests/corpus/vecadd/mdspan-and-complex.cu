//! verdict: passed
//! why: the views cover more than the buffers, but only elements below n are touched
#include <cuda/std/complex>
#include <cuda/std/mdspan>
#include <cuda/std/span>
namespace cs = cuda::std;
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  using Shape = cs::dextents<int, 2>;
  Shape shape((int)gridDim.x, (int)blockDim.x);
  cs::layout_left::mapping<Shape> columns(shape);
  int i = columns((int)blockIdx.x, (int)threadIdx.x);
  if (i >= n) return;
  cs::mdspan<const float, Shape, cs::layout_left> left(a, columns);
  cs::span<const float> right(b, n);
  cs::complex<float> z(left((int)blockIdx.x, (int)threadIdx.x), right[i]);
  cs::complex<float> w = cs::conj(z);
  cs::span<float>(c, n).subspan(i).front() = w.real() - w.imag();
}
