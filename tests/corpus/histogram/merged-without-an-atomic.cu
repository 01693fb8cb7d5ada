//! verdict: failed
//! finding: data-race
//! must: alone
//! why: a bin has one thread in each block, but there are four blocks
__global__ void histogram(const unsigned char *data, unsigned *bins, int n)
{
    __shared__ unsigned h[256];
    h[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&h[data[i]], 1);
    __syncthreads();
    bins[threadIdx.x] += h[threadIdx.x]; //! here
}
