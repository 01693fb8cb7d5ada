#include "solve.h"
#include <algorithm>

constexpr int NT = 256;
constexpr int LIMIT = 512;

// Shuffle based reduction
__global__ void reduce_shfl(const float *__restrict__ a, int n, float *res)
{
    __shared__ float tmp[NT/32];
    float sum = 0.f;

    for (int j = blockIdx.x*NT + threadIdx.x; j < n; j += gridDim.x*NT)
    {
        sum += a[j];
    }

    // within each warp
    for (int o = warpSize/2; o > 0; o /= 2)
    {
        sum += __shfl_down_sync(0xffffffffu, sum, o);
    }
    if (threadIdx.x%32 == 0)
    {
        tmp[threadIdx.x/32] = sum;
    }
    __syncthreads();

    // the first warp collects
    if (threadIdx.x < 32)
    {
        sum = threadIdx.x < NT/32 ? tmp[threadIdx.x] : 0.f;
        for (int o = warpSize/2; o > 0; o /= 2)
        {
            sum += __shfl_down_sync(0xffffffffu, sum, o);
        }
        if (threadIdx.x == 0)
        {
            atomicAdd(res, sum);
        }
    }
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    const int nb = std::min(LIMIT, (n + NT - 1)/NT);
    reduce_shfl<<<nb, NT>>>(in, n, out);
}
