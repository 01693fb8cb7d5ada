//! verdict: passed
//! why: a ripple-carry adder over bitsets; the variant's unused bytes are copied but never read as values
#include <cuda/std/bitset>
#include <cuda/std/variant>

using Bits = cuda::std::bitset<32>;
using Operand = cuda::std::variant<signed char, int, long long>;

__device__ __noinline__ Operand narrowest(int v) {
  if (v >= -128 && v < 128) return Operand((signed char)v);
  return Operand(v);
}
__global__ void add(int *a, int *b, int *c) {
  auto widen = [](auto v) { return Bits((unsigned)(int)v); };
  Operand p = narrowest(*a), q = narrowest(*b);
  Operand copy = q;
  Bits x = cuda::std::visit(widen, p), y = cuda::std::visit(widen, copy), sum;
  bool carry = false;
  for (int k = 0; k < 32; k++) {
    int ones = x.test(k) + y.test(k) + carry;
    sum.set(k, ones & 1);
    carry = ones > 1;
  }
  *c = (int)(unsigned)sum.to_ullong();
}
