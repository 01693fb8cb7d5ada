//! verdict: failed
//! finding: out-of-bounds
//! why: the last block copies every partial into a tile of 256, which is one too few at 65543 elements
__device__ float partials[16384];
__device__ unsigned finished = 0;

__global__ void reduce(const float *in, float *out, int n) {
    __shared__ float tile[256];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    tile[t] = i < n ? in[i] : 0.0f;
    __syncthreads();
    bool last = false;
    if (t == 0) {
        float sum = 0.0f;
        for (int k = 0; k < 256; k++) {
            sum += tile[k];
        }
        partials[blockIdx.x] = sum;
        __threadfence();
        last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    if (__syncthreads_count(last) == 1) {
        for (int k = t; k < gridDim.x; k += 256) {
            tile[k] = partials[k]; //! here
        }
        __syncthreads();
        for (int k = t; k < gridDim.x; k += 256) {
            atomicAdd(out, tile[gridDim.x - 1 - k]); //! here
        }
    }
}
