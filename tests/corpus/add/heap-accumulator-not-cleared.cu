//! verdict: failed
//! finding: uninitialized-read
//! why: new int leaves the heap word unwritten, and the first += reads it
__device__ __noinline__ void accumulate(int *total, int x) {
    *total += x; //! here
}

__global__ void add(int *a, int *b, int *c) {
    int *total = new int;
    accumulate(total, *a); //! here
    accumulate(total, *b);
    *c = *total;
    delete total;
}
