#include <math_constants.h>

constexpr int BLOCK = 256;
constexpr int WARPS = BLOCK / 32;

template <bool IS_MAX>
__device__ __forceinline__ float across_block(float x)
{
    __shared__ float slots[WARPS];  // one copy per instantiation
    auto f = [](float a, float b) { return IS_MAX ? fmaxf(a, b) : a + b; };

    for (int m = 16; m; m >>= 1) x = f(x, __shfl_xor_sync(~0u, x, m));
    if ((threadIdx.x & 31) == 0) slots[threadIdx.x >> 5] = x;
    __syncthreads();
    x = slots[threadIdx.x & (WARPS - 1)];
    for (int m = WARPS / 2; m; m >>= 1) x = f(x, __shfl_xor_sync(~0u, x, m));
    return x;
}

__global__ void __launch_bounds__(BLOCK) softmax(const float *__restrict__ in, float *__restrict__ out, int width)
{
    const float *x = in + (long long)blockIdx.x * width;
    float *y = out + (long long)blockIdx.x * width;

    float mx = -CUDART_INF_F, sum = 0;
    for (int i = threadIdx.x; i < width; i += BLOCK) mx = fmaxf(mx, __ldg(x + i));
    mx = across_block<true>(mx);
    for (int i = threadIdx.x; i < width; i += BLOCK) sum += __expf(__ldg(x + i) - mx);
    const float inv = __frcp_rn(across_block<false>(sum));
    for (int i = threadIdx.x; i < width; i += BLOCK) y[i] = __expf(__ldg(x + i) - mx) * inv;
}
