#include "solve.h"

// Write the kernels that you need here.
const int N_THREADS = 1024;

__global__ void my_reduce(const float* input, float* output, int N) {
    __shared__ float partialSum[2 * N_THREADS];

    int t = threadIdx.x;
    int start = 2 * blockIdx.x * blockDim.x;

    // each thread loads two elements
    if (start + t < N) partialSum[t] = input[start + t];
    else partialSum[t] = 0.0f;
    if (start + blockDim.x + t < N) partialSum[blockDim.x + t] = input[start + blockDim.x + t];
    else partialSum[blockDim.x + t] = 0.0f;

    for (int stride = blockDim.x; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) partialSum[t] += partialSum[t + stride];
    }

    // only one thread does this so it should be safe
    if (t == 0) output[0] += partialSum[0];
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    // Launch them, so that out[0] ends up as the sum of in.
    int n_blocks = ceil(n / (2.0 * N_THREADS));
    my_reduce<<<n_blocks, N_THREADS>>>(in, out, n);
}
