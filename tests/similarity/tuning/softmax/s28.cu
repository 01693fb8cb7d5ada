#include <cmath>
#include <assert.h>

#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    __shared__ float result[2]; // [0] = top, [1] = total
    const float *row = in + blockIdx.x * width;
    float *out_row = out + blockIdx.x * width;
    const int t = threadIdx.x;
    // assert(blockDim.x == BLOCK);

    // ---- pass 1: max ----
    float acc = -HUGE_VALF;
    for (int j = t; j < width; j += BLOCK) {
        acc = fmaxf(acc, row[j]);
    }
    for (int active = BLOCK / 2; active > 0; active /= 2) {
        partial[t] = acc;
        __syncthreads();
        if (t < active) acc = fmaxf(acc, partial[t + active]);
        __syncthreads();
    }
    if (t == 0) result[0] = acc;
    __syncthreads();

    // ---- pass 2: sum ----
    const float top = result[0];
    acc = 0.f;
    for (int j = t; j < width; j += BLOCK) {
        const float shifted = row[j] - top;
        acc += expf(shifted);
    }
    for (int active = BLOCK / 2; active > 0; active /= 2) {
        partial[t] = acc;
        __syncthreads();
        if (t < active) acc += partial[t + active];
        __syncthreads();
    }
    if (t == 0) result[1] = logf(acc);
    __syncthreads();

    // ---- pass 3: exp(x - top) / total = exp(x - top - log total) ----
    for (int j = t; j < width; j += BLOCK) {
        const float shifted = row[j] - top;
        out_row[j] = expf(shifted - result[1]);
    }
}
