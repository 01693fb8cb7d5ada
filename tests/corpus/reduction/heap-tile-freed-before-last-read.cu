//! verdict: failed
//! finding: out-of-bounds
//! why: thread 0 frees the buffer before the barrier after which the other threads read it
#include <cstdlib>

__global__ void reduce(const float *in, float *out, int n) {
    __shared__ float *buffer;
    if (blockIdx.x > 0) {
        return;
    }
    int t = threadIdx.x;
    if (t == 0) {
        buffer = (float *)malloc(256 * sizeof(float));
    }
    __syncthreads();
    float sum = 0.0f;
    for (int i = t; i < n; i += 256) {
        sum += in[i];
    }
    buffer[t] = sum;
    __syncthreads();
    if (t == 0) {
        free(buffer);
    }
    __syncthreads();
    if (t < 128) {
        atomicAdd(out, buffer[t] + buffer[t + 128]); //! here
    }
}
