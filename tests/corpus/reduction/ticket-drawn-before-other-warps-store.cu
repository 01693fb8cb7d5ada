//! verdict: failed
//! finding: data-race
//! why: every warp fences its partial, but no barrier holds thread 0's ticket back until the other warps have stored theirs
__device__ float partials[16384 * 8];
__device__ unsigned finished = 0;

__global__ void reduce(const float *in, float *out, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = i < n ? in[i] : 0.0f;
    for (int d = 16; d > 0; d /= 2) {
        x += __shfl_down_sync(0xffffffff, x, d);
    }
    if (threadIdx.x % 32 == 0) {
        partials[i / 32] = x; //! here
    }
    __threadfence();
    if (threadIdx.x == 0 && atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1) {
        __threadfence();
        float sum = 0.0f;
        for (int k = 0; k < 8 * gridDim.x; k++) {
            sum += partials[k]; //! here
        }
        out[0] = sum;
    }
}
