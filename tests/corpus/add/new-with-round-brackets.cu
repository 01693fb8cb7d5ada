//! verdict: failed
//! finding: out-of-bounds
//! why: new int(2) makes one int holding 2, not two ints, so element 1 is past the allocation although the sum comes out right
__global__ void add(int *a, int *b, int *c) {
  int *pair = new int(2);
  pair[0] = *a;
  pair[1] = *b; //! here
  *c = pair[0] + pair[1]; //! here
  delete pair;
}
