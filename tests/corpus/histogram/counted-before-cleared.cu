//! verdict: failed
//! finding: data-race
//! why: one warp may count into a bin that another has yet to clear
__global__ void histogram(const unsigned char *data, unsigned *bins, int n)
{
    __shared__ unsigned h[256];
    h[threadIdx.x] = 0; //! here
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&h[data[i]], 1); //! here
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], h[threadIdx.x]);
}
