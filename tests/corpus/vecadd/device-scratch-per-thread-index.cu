//! verdict: failed
//! finding: data-race
//! why: the scratch array is global but indexed by threadIdx.x, so all blocks share its slots
__device__ float scratch[1024];

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        scratch[threadIdx.x] = a[i]; //! here
    }
    __syncthreads();
    if (i < n) {
        c[i] = scratch[threadIdx.x] + b[i]; //! here
    }
}
