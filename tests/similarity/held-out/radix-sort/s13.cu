#include <cstdint>

constexpr int BLOCK = 256;

struct Scanned { int before, total; };

// Exclusive scan across the block. Safe to call repeatedly.
__device__ Scanned block_scan(int x)
{
    __shared__ int warp_sum[BLOCK / 32];
    int incl = x;
    for (int d = 1; d < 32; d *= 2) {
        const int y = __shfl_up_sync(~0u, incl, d);
        incl += (threadIdx.x & 31) >= d ? y : 0;
    }
    if ((threadIdx.x & 31) == 31) warp_sum[threadIdx.x >> 5] = incl;
    __syncthreads();

    Scanned r{incl - x, 0};
    for (unsigned w = 0; w < BLOCK / 32; ++w) {
        if (w == threadIdx.x >> 5) r.before += r.total;
        r.total += warp_sum[w];
    }
    __syncthreads();
    return r;
}

__global__ void offsets_kernel(int *ones, int tiles)
{
    int carry = 0;
    for (int t = threadIdx.x; t - (int)threadIdx.x <= tiles; t += BLOCK) {
        const Scanned s = block_scan(t < tiles ? ones[t] : 0);
        if (t <= tiles) ones[t] = carry + s.before;
        carry += s.total;
    }
}

// The counting and the scattering pass only differ in their last line.
template <bool Scatter>
__global__ void pass_kernel(const uint32_t *in, uint32_t *out, int *ones, int n, int bit)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    const uint32_t key = i < n ? in[i] : 0;
    const int digit = key >> bit & 1;
    const Scanned s = block_scan(digit);

    if (!Scatter) {
        if (threadIdx.x == 0) ones[blockIdx.x] = s.total;
    } else if (i < n) {
        const int k = ones[blockIdx.x] + s.before;
        out[digit ? n - ones[gridDim.x] + k : i - k] = key;
    }
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    const int tiles = (n - 1) / BLOCK + 1;
    int *ones;
    cudaMalloc(&ones, sizeof(int) * (tiles + 1));
    pass_kernel<false><<<tiles, BLOCK>>>(in, out, ones, n, bit);
    offsets_kernel<<<1, BLOCK>>>(ones, tiles);
    pass_kernel<true><<<tiles, BLOCK>>>(in, out, ones, n, bit);
    cudaFree(ones);
}
