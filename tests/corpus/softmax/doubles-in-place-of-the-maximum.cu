//! verdict: failed
//! finding: wrong-output
//! says: maximum
//! why: a double overflows too, above 709
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ double total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    double s = 0;
    for (int j = threadIdx.x; j < width; j += 256) s += exp((double)in[blockIdx.x * width + j]);
    atomicAdd(&total, s);
    __syncthreads();
    for (int j = threadIdx.x; j < width; j += 256) out[blockIdx.x * width + j] = exp((double)in[blockIdx.x * width + j]) / total;
}
