#include "solve.h"

#define GROUP 256

__device__ int position()
{
    return threadIdx.x + blockDim.x * blockIdx.x;
}

__device__ float fetch(const float *p, int at, int len)
{
    if (at >= len)
        return 0.0f;
    return p[at];
}

// Every group after the first gets the total of the groups to its left.
__global__ void combine(float *result, int len, const float *left)
{
    int at = position();
    if (at >= len || blockIdx.x == 0)
        return;
    result[at] = result[at] + left[blockIdx.x - 1];
}

// Running sum within a group.
__global__ void runningSum(const float *values, float *result, int len, float *groupTotal)
{
    int at = position();
    int me = threadIdx.x;
    int rounds = 0;
    __shared__ float work[GROUP];

    work[me] = fetch(values, at, len);
    __syncthreads();

    int back = 1;
    while (back < GROUP) {
        float got = (me < back) ? 0.0f : work[me - back];
        __syncthreads();
        work[me] = work[me] + got;
        __syncthreads();
        back <<= 1;
        rounds++;
    }

    if (me + 1 == GROUP)
        groupTotal[blockIdx.x] = work[me];
    if (len > at)
        result[at] = work[me];
}

static float *deviceFloats(int howMany)
{
    float *p;
    cudaMalloc(&p, sizeof(float) * howMany);
    return p;
}

void solve(const float *in, float *out, int n)
{
    if (n < 0)
        return;
    int groups = (n + GROUP - 1) / GROUP;
    float *groupTotal = deviceFloats(groups);
    runningSum<<<groups, GROUP>>>(in, out, n, groupTotal);

    if (groups >= 2) {
        float *left = deviceFloats(groups);
        solve(groupTotal, left, groups);
        combine<<<groups, GROUP>>>(out, n, left);
        cudaFree(left);
    }
    cudaFree(groupTotal);
}
