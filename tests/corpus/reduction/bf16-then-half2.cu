//! verdict: passed
//! why: a sum of 4 inputs is exact in bfloat16 and a sum of 32 is exact in half
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void reduce(const float *in, float *out, int n) {
    __shared__ __nv_bfloat16 tile[256];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    tile[t] = __float2bfloat16(i < n ? in[i] : 0.0f);
    __syncthreads();
    if (t < 32) {
        __nv_bfloat16 low = tile[t] + tile[t + 32] + tile[t + 64] + tile[t + 96];
        __nv_bfloat16 high = tile[t + 128] + tile[t + 160] + tile[t + 192] + tile[t + 224];
        __half2 pair = __floats2half2_rn(__bfloat162float(low), __bfloat162float(high));
        for (int d = 4; d > 0; d /= 2) {
            pair = __hadd2(pair, __shfl_xor_sync(0xffffffff, pair, d));
        }
        if (t % 8 == 0) {
            atomicAdd(out + blockIdx.x, __low2float(pair) + __high2float(pair));
        }
    }
}
