//! verdict: failed
//! finding: data-race
//! why: the adds are atomic, but no barrier separates them from thread 0's plain read; a fence is not one
__global__ void reduce(const float *in, float *out, int n) {
    __shared__ float total;
    int i = blockIdx.x * 256 + threadIdx.x;
    if (threadIdx.x == 0) {
        total = 0.0f;
    }
    __syncthreads();
    if (i < n) {
        atomicAdd(&total, in[i]); //! here
    }
    __threadfence_block();
    if (threadIdx.x == 0) {
        out[blockIdx.x] = total; //! here
    }
}
