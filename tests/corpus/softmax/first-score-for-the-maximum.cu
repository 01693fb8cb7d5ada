//! verdict: failed
//! finding: wrong-output
//! why: any number may be taken away on paper, but the first score of a masked row is far below the rest
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float total;
    in += blockIdx.x * width, out += blockIdx.x * width;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    float s = 0;
    for (int j = threadIdx.x; j < width; j += 256) s += expf(in[j] - in[0]);
    atomicAdd(&total, s);
    __syncthreads();
    for (int j = threadIdx.x; j < width; j += 256) out[j] = expf(in[j] - in[0]) / total;
}
