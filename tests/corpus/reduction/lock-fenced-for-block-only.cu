//! verdict: failed
//! finding: data-race
//! why: the lock passes between blocks, but its fences have only block scope
__device__ int mutex = 0;

__global__ void reduce(const float *in, float *out, int n) {
    if (threadIdx.x != 0) {
        return;
    }
    float sum = 0.0f;
    int end = min(n, (int)(blockIdx.x + 1) * 256);
    for (int i = blockIdx.x * 256; i < end; i++) {
        sum += in[i];
    }
    while (atomicCAS(&mutex, 0, 1) != 0) {
    }
    __threadfence_block();
    out[0] += sum; //! here
    __threadfence_block();
    atomicExch(&mutex, 0);
}
