// Takes a row to be no longer than the block.
#define BLOCK 256

// Combines a value from each thread of the block, and gives all of them the result.
template <class Combine> __device__ float reduce(float own, Combine combine)
{
    __shared__ float partial[BLOCK];
    int t = threadIdx.x;
    partial[t] = own;
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride)
            partial[t] = combine(partial[t], partial[t + stride]);
    }
    __syncthreads();
    return partial[0];
}

__global__ void softmax(const float *in, float *out, int width)
{
    int j = threadIdx.x;
    in += blockIdx.x * width;
    out += blockIdx.x * width;

    float top = -INFINITY;
    if (j < width)
        top = fmaxf(top, in[j]);
    top = reduce(top, [](float a, float b) { return fmaxf(a, b); });

    float total = 0;
    if (j < width)
        total += expf(in[j] - top);
    // Another lambda makes another function, which has shared memory of its own.
    total = reduce(total, [](float a, float b) { return a + b; });

    if (j < width)
        out[j] = expf(in[j] - top) / total;
}
