//! verdict: failed
//! finding: wrong-output
//! why: shuffles reach only one warp, which shows once a row has more than 32 scores
__global__ void softmax(const float *in, float *out, int width)
{
    in += blockIdx.x * width, out += blockIdx.x * width;
    float m = -INFINITY, s = 0;
    for (int j = threadIdx.x; j < width; j += 256) m = fmaxf(m, in[j]);
    for (int d = 16; d; d /= 2) m = fmaxf(m, __shfl_xor_sync(~0u, m, d));
    for (int j = threadIdx.x; j < width; j += 256) s += expf(in[j] - m);
    for (int d = 16; d; d /= 2) s += __shfl_xor_sync(~0u, s, d);
    for (int j = threadIdx.x; j < width; j += 256) out[j] = expf(in[j] - m) / s;
}
