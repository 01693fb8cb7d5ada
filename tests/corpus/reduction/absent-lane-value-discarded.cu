//! verdict: passed
//! why: a value shuffled from a lane outside the ballot is passed to a helper that drops it
__device__ __noinline__ float addIfReal(float sum, float other, bool real) {
    return real ? sum + other : sum;
}

__global__ void reduce(const float *in, float *out, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    int lane = threadIdx.x % 32;
    unsigned mask = __ballot_sync(0xffffffff, i < n);
    if (i < n) {
        float sum = in[i];
        for (int d = 1; d < 32; d *= 2) {
            float other = __shfl_xor_sync(mask, sum, d);
            sum = addIfReal(sum, other, mask >> (lane ^ d) & 1);
        }
        if (lane == 0) {
            atomicAdd(out + blockIdx.x, sum);
        }
    }
}
