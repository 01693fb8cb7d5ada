//! verdict: failed
//! finding: out-of-bounds
//! why: a byte of 128 or more becomes a negative index
__global__ void histogram(const unsigned char *data, unsigned *bins, int n)
{
    __shared__ unsigned h[256];
    h[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        signed char c = data[i];
        atomicAdd(&h[c], 1); //! here
    }
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], h[threadIdx.x]);
}
