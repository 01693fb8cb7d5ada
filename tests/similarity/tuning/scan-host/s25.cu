#include "solve.h"

#define WARP 32
#define CTA 256
#define WARPS (CTA / WARP)
#define FROM_BELOW(x, k) __shfl_up_sync(0xffffffffu, x, k)

__global__ void addCarry(float *res, const float *carry, int len)
{
    const int i = threadIdx.x + CTA * (blockIdx.x + 1);
    if (i >= len) return;
    res[i] = res[i] + carry[blockIdx.x];
}

__global__ void shuffleScan(const float *arr, float *res, float *carry, int len)
{
    const int i = threadIdx.x + CTA * blockIdx.x;
    const int wid = threadIdx.x / WARP;
    const int lid = threadIdx.x % WARP;
    __shared__ float perWarp[WARPS];

    // level 1: inside the warp
    float x = 0.f;
    if (i < len) x = arr[i];
    for (int k = 1; k < WARP; k *= 2) {
        float t = FROM_BELOW(x, k);
        if (k <= lid) x = x + t;
    }
    if (lid == WARP - 1) perWarp[wid] = x;
    __syncthreads();

    // level 2: across warps
    if (!wid) {
        float y = 0.f;
        if (lid < WARPS) y = perWarp[lid];
        for (int k = 1; k < WARP; k *= 2) {
            float t = FROM_BELOW(y, k);
            if (k <= lid) y = y + t;
        }
        if (lid < WARPS) perWarp[lid] = y;
    }
    __syncthreads();
    if (wid > 0) x = x + perWarp[wid - 1];

    if (threadIdx.x == CTA - 1) carry[blockIdx.x] = x;
    if (i < len) res[i] = x;
}

void recurse(const float *arr, float *res, int len, float *pool)
{
    const int grid = (len + CTA - 1) / CTA;
    shuffleScan<<<grid, CTA>>>(arr, res, pool, len);
    if (grid != 1) {
        recurse(pool, pool, grid, &pool[grid]);
        addCarry<<<grid - 1, CTA>>>(res, pool, len);
    }
}

void solve(const float *in, float *out, int n)
{
    float *pool;
    cudaMalloc(&pool, sizeof(float) * (8 + n / (CTA - 1)));
    recurse(in, out, n, pool);
    cudaFree(pool);
}
