//! verdict: passed
//! why: the library passes the old value through memory, and nobody uses it
#include <cuda/atomic>
__global__ void add(int *a, int *b, int *c) { cuda::atomic_ref<int, cuda::thread_scope_device>(*c).exchange(*a + *b); }
