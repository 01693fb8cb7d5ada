#include "solve.h"

#define NTH 256

// Leaves the sum of the array in vals[0].
__device__ void collapse(float *vals, unsigned int me)
{
    for (unsigned int gap = blockDim.x / 2; gap > 0; gap >>= 1) {
        if (me < gap) {
            vals[me] += vals[me + gap];
        }
        __syncthreads();
    }
}

__global__ void sumArray(const float *src, float *total, int len);

static int gridFor(int len)
{
    return (len + NTH - 1) / NTH;
}

void solve(const float *in, float *out, int n)
{
    sumArray<<<gridFor(n), NTH>>>(in, out, n);
    cudaDeviceSynchronize();
}

__global__ void sumArray(const float *src, float *total, int len)
{
    unsigned int pos = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned int me = threadIdx.x;
    __shared__ float vals[NTH];

    vals[me] = (pos < len) ? src[pos] : 0.0f;
    __syncthreads();
    collapse(vals, me);

    // one atomic per block
    if (me == 0) {
        atomicAdd(total, vals[0]);
    }
}
