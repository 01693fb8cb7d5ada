//! verdict: passed
//! why: the block copies only the elements that exist and waits for the copies before anyone reads them
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
namespace cg = cooperative_groups;

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    __shared__ float left[1024];
    __shared__ float right[1024];
    cg::thread_block block = cg::this_thread_block();
    int base = blockIdx.x * blockDim.x;
    int count = min((int)blockDim.x, n - base);

    cg::memcpy_async(block, left, a + base, sizeof(float) * count);
    cg::memcpy_async(block, right, b + base, sizeof(float) * count);
    cg::wait(block);

    int k = count - 1 - (int)threadIdx.x;
    if (k >= 0) {
        c[base + k] = left[k] + right[k];
    }
}
