//! verdict: passed
//! why: each thread fences its node before it counts itself at the parent, and only the second to arrive reads both children
__global__ void reduce(const float *in, float *out, int n) {
    __shared__ float node[512];
    __shared__ int arrivals[256];
    int i = blockIdx.x * 256 + threadIdx.x;
    arrivals[threadIdx.x] = 0;
    __syncthreads();
    int k = 256 + threadIdx.x;
    node[k] = i < n ? in[i] : 0.0f;
    while (k > 1) {
        k /= 2;
        __threadfence_block();
        if (atomicAdd(&arrivals[k], 1) == 0) {
            return;
        }
        __threadfence_block();
        node[k] = node[2 * k] + node[2 * k + 1];
    }
    out[blockIdx.x] = node[1];
}
