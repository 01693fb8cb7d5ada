//! verdict: failed
//! finding: time-limit
//! why: a negative operand shifts down to -1 and stays there, so the loop never ends
__device__ unsigned addBitByBit(unsigned sum, int operand) {
  volatile int rest = operand;
  for (unsigned weight = 1; rest != 0; weight <<= 1) { //! here
    if (rest & 1) sum += weight; //! here
    rest = rest >> 1; //! here
  }
  return sum;
}
__global__ void add(int *a, int *b, int *c) {
  *c = (int)addBitByBit(addBitByBit(0, *a), *b);
}
