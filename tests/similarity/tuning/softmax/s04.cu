#include <cuda_runtime.h>
#include <limits.h>

#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    const float *row = in + blockIdx.x * width;

    int r = blockIdx.x;
    int thread = threadIdx.x;

    // 1. Find the row's maximum.
    float max_val = INT_MIN;
    for (int base = 0; base < width; base += BLOCK) {
        if (base + thread < width) {
            float val = row[base + thread];
            if (val > max_val) {
                max_val = val;
            }
        }
    }
    partial[thread] = max_val;

    for (int stride = blockDim.x / 2; stride >= 1; stride /= 2) {
        __syncthreads();
        if (thread < stride) {
            if (partial[thread + stride] > partial[thread]) {
                partial[thread] = partial[thread + stride];
            }
        }
    }
    __syncthreads();
    max_val = partial[0];

    // 2. Add up the exponentials.
    float exp_sum = 0;
    for (int base = 0; base < width; base += BLOCK) {
        if (base + thread < width) {
            exp_sum += __expf(row[base + thread] - max_val);
        }
    }
    partial[thread] = exp_sum;

    for (int stride = blockDim.x / 2; stride >= 1; stride /= 2) {
        __syncthreads();
        if (thread < stride) {
            partial[thread] += partial[thread + stride];
        }
    }
    __syncthreads();
    exp_sum = partial[0];

    // 3. Write this thread's results.
    for (int base = 0; base < width; base += BLOCK) {
        if (base + thread < width) {
            int idx = r * width + base + thread;
            out[idx] = __expf(in[idx] - max_val) / exp_sum;
        }
    }
}
