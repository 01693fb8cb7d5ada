//! verdict: failed
//! finding: uninitialized-read
//! why: only the low word of the union is set, and the clamp compares all 64 bits
union Wide {
  long long whole;
  int word[2];
};
__device__ int clampToInt(const Wide &w) {
  if (w.whole > 2147483647LL) return 2147483647; //! here
  if (w.whole < -2147483648LL) return -2147483647 - 1; //! here
  return (int)w.whole; //! here
}
__global__ void add(int *a, int *b, int *c) {
  Wide sum; //! here
  sum.word[0] = *a + *b;
  *c = clampToInt(sum); //! here
}
