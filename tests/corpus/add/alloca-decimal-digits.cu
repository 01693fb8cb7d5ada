//! verdict: passed
//! why: each digit string is allocated on the stack at its exact length and read only within it
#include <alloca.h>

__device__ int digitCount(unsigned v) { return v < 10 ? 1 : 1 + digitCount(v / 10); }

__device__ __noinline__ long long throughText(int v) {
  unsigned size = v < 0 ? 0u - (unsigned)v : (unsigned)v;
  int len = digitCount(size);
  char *text = (char *)alloca(len + 2);
  text[0] = v < 0 ? '-' : '+';
  for (int k = len; k >= 1; k--, size /= 10) text[k] = "0123456789"[size % 10];
  text[len + 1] = '\0';
  long long back = 0;
  for (const char *p = text + 1; *p; ++p) back = back * 10 + (*p - '0');
  return text[0] == '-' ? -back : back;
}
__global__ void add(int *a, int *b, int *c) {
  *c = (int)(throughText(*a) + throughText(*b));
}
