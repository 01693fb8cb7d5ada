#include "solve.h"

namespace {

constexpr unsigned FULL = 0xffffffffu;
constexpr int NT = 256;
constexpr int NW = NT / 32;

__device__ __forceinline__ float warp_scan(float v, int lane)
{
#pragma unroll
    for (int d = 1; d < 32; d <<= 1) {
        float up = __shfl_up_sync(FULL, v, d);
        if (lane >= d) v += up;
    }
    return v;
}

// src may be dst: a thread only touches its own element
__global__ void tile_scan(const float *src, float *dst, float *tile_total, int n)
{
    __shared__ float warp_total[NW];
    const int lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
    const int g = blockIdx.x * NT + threadIdx.x;

    float v = warp_scan(g < n ? src[g] : 0.f, lane);
    if (lane == 31) warp_total[warp] = v;
    __syncthreads();
    if (warp == 0) {
        float w = warp_scan(lane < NW ? warp_total[lane] : 0.f, lane);
        if (lane < NW) warp_total[lane] = w;
    }
    __syncthreads();
    if (warp) v += warp_total[warp - 1];

    if (g < n) dst[g] = v;
    if (threadIdx.x == NT - 1) tile_total[blockIdx.x] = v;
}

__global__ void propagate(float *dst, const float *tile_total, int n)
{
    const int g = (blockIdx.x + 1) * NT + threadIdx.x;
    if (g < n) dst[g] += tile_total[blockIdx.x];
}

void scan(const float *src, float *dst, int n, float *scratch)
{
    const int tiles = (n + NT - 1) / NT;
    tile_scan<<<tiles, NT>>>(src, dst, scratch, n);
    if (tiles == 1) return;
    scan(scratch, scratch, tiles, scratch + tiles);
    propagate<<<tiles - 1, NT>>>(dst, scratch, n);
}

} // namespace

void solve(const float *in, float *out, int n)
{
    // one allocation for all levels; n/256 + n/256^2 + ... < n/255, plus rounding
    float *scratch;
    cudaMalloc(&scratch, (n / (NT - 1) + 8) * sizeof *scratch);
    scan(in, out, n, scratch);
    cudaFree(scratch);
}
