//! verdict: passed
//! why: an exchange whose result is dropped is the first write
__global__ void reduce(const float *in, float *out, int n) {
    __shared__ float total;
    int i = blockIdx.x * 256 + threadIdx.x;
    if (threadIdx.x == 0) atomicExch(&total, 0.f);
    __syncthreads();
    if (i < n) atomicAdd(&total, in[i]);
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = total;
}
