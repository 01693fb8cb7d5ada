#include "solve.h"
#include <stdio.h>

// Write the kernels that you need here.
__global__ void prefix(const float *in, float *out, float *last, int n, int size)
{
    __shared__ float sh[size];
    int x = threadIdx.x;
    int gx = blockIdx.x * size + x;
    if (gx < n) sh[x] = in[gx];
    __syncthreads();

    float sum = 0;
    if (gx < n) {
        for (int j = 0; j <= x; j++)
            sum += sh[j];
        out[gx] = sum;
        if (x == size-1 || gx == n-1) last[blockIdx.x] = sum;
    }
}

__global__ void join(float *out, float *last, int n)
{
    int gx = blockIdx.x * blockDim.x + threadIdx.x;
    float extra = 0;
    for (int b = 0; b < blockIdx.x; b++)
        extra += last[b];   // TODO too slow??
    if (gx < n) out[gx] += extra
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    // Launch them, so that out[i] ends up as the sum of in[0] to in[i].
    int size = 256;
    int count = n / size + 1;
    printf("n=%d count=%d\n", n, count);
    float *last;
    cudaMalloc(&last, count * sizeof(float));
    prefix<<<count, size>>>(in, out, last, n, size);
    join<<<count, size>>>(out, last, n);
}
