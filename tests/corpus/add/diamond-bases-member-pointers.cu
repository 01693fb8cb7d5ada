//! verdict: passed
//! why: a virtual base reached through both sides of a diamond, member pointers and a virtual destructor are all valid device C++
struct Store {
  int total;
  __device__ Store() : total(0) {}
  __device__ virtual ~Store() {}
};
struct Left : virtual Store {
  __device__ virtual void takeLeft(int v) { total += v; }
};
struct Right : virtual Store {
  __device__ virtual void takeRight(int v) { total -= v; }
};
struct Both : Left, Right {
  __device__ void takeRight(int v) override { total += v; }
};
__global__ void add(int *a, int *b, int *c) {
  Both *both = new Both;
  void (Both::*steps[2])(int) = {&Both::takeLeft, &Both::takeRight};
  int *operands[2] = {a, b};
  int first = *a & 1;
  (both->*steps[first])(*operands[0]);
  (both->*steps[1 - first])(*operands[1]);
  Right *side = both;
  int Store::*field = &Store::total;
  *c = side->*field;
  delete side;
}
