//! verdict: failed
//! finding: misaligned-access
//! why: the doubles start 4 bytes into the aligned dynamic shared memory
__global__ void reduce(const float *in, float *out, int n) {
    extern __shared__ __align__(16) int pool[];
    int *warps = pool;
    double *sums = reinterpret_cast<double *>(pool + 1);
    int i = blockIdx.x * 256 + threadIdx.x;
    double x = i < n ? in[i] : 0.0;
    for (int d = 16; d > 0; d /= 2) {
        x += __shfl_down_sync(0xffffffff, x, d);
    }
    if (threadIdx.x % 32 == 0) {
        sums[threadIdx.x / 32] = x; //! here
    }
    if (threadIdx.x == 0) {
        *warps = blockDim.x / 32;
    }
    __syncthreads();
    if (threadIdx.x < *warps) {
        atomicAdd(out, (float)sums[threadIdx.x]); //! here
    }
}
