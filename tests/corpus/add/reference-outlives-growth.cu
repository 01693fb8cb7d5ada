//! verdict: failed
//! finding: out-of-bounds
//! why: the second push frees the old storage, and the reference taken before it is then read
struct IntList {
  int *data = nullptr;
  int size = 0;
  __device__ void push(int v) {
    int *bigger = new int[size + 1];
    for (int k = 0; k < size; k++) bigger[k] = data[k];
    bigger[size++] = v;
    delete[] data;
    data = bigger;
  }
  __device__ int &back() { return data[size - 1]; }
  __device__ ~IntList() { delete[] data; }
};
__global__ void add(int *a, int *b, int *c) {
  IntList list;
  list.push(*a);
  int &first = list.back();
  list.push(*b);
  *c = first + list.back(); //! here
}
