//! verdict: failed
//! finding: uninitialized-read
//! why: nothing makes the other threads wait for the exchange that gives the total its first value
__global__ void reduce(const float *in, float *out, int n) {
    __shared__ float total;
    int i = blockIdx.x * 256 + threadIdx.x;
    if (threadIdx.x == 0) atomicExch(&total, 0.f);
    if (i < n) atomicAdd(&total, in[i]); //! here
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = total;
}
