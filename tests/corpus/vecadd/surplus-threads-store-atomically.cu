//! verdict: passed
//! why: surplus threads repeat the last element, but every store is atomic, so they do not race
#include <cuda/atomic>
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  int i = min((int)(blockIdx.x * blockDim.x + threadIdx.x), n - 1);
  cuda::atomic_ref<float, cuda::thread_scope_device> slot(c[i]);
  slot.store(__ldcs(a + i) + __ldcg(b + i), cuda::memory_order_relaxed);
}
