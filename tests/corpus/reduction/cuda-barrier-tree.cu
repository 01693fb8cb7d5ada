//! verdict: passed
//! why: every level of the tree is separated by a cuda::barrier at which all 256 threads arrive and wait
#include <cuda/barrier>
#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void reduce(const float *in, float *out, int n) {
    __shared__ cuda::barrier<cuda::thread_scope_block> gate;
    extern __shared__ float s[];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    if (t == 0) {
        init(&gate, 256);
    }
    __syncthreads();
    s[t] = i < n ? in[i] : 0.0f;
    for (int width = 64; width > 0; width /= 4) {
        gate.arrive_and_wait();
        if (t < width) {
            s[t] += s[t + width] + s[t + 2 * width] + s[t + 3 * width];
        }
    }
    if (t == 0) {
        out[blockIdx.x] = s[0];
    }
}
