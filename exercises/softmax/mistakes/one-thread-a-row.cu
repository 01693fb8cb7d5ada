// Right, but 255 threads of each block do nothing.
__global__ void softmax(const float *in, float *out, int width)
{
    if (threadIdx.x != 0)
        return;
    in += blockIdx.x * width;
    out += blockIdx.x * width;

    float top = in[0], total = 0;
    for (int j = 1; j < width; ++j)
        top = fmaxf(top, in[j]);
    for (int j = 0; j < width; ++j)
        total += expf(in[j] - top);
    for (int j = 0; j < width; ++j)
        out[j] = expf(in[j] - top) / total;
}
