#define BLOCK 256

__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    const float *row = in + blockIdx.x * width;
    int me = threadIdx.x;

    // each thread looks at every 256th score
    float hi = -INFINITY;
    for (int k = me; k < width; k += BLOCK)
        hi = fmaxf(hi, row[k]);
    partial[me] = hi;
    __syncthreads();
    // tree reduction
    for (int half = BLOCK / 2; half > 0; half >>= 1) {
        if (me < half)
            partial[me] = fmaxf(partial[me], partial[me + half]);
        __syncthreads();
    }
    float rowMax = partial[0];
    __syncthreads(); // partial is reused below

    float acc = 0.0f;
    for (int k = me; k < width; k += BLOCK)
        acc += expf(row[k] - rowMax);
    partial[me] = acc;
    __syncthreads();
    // same again with +
    for (int half = BLOCK / 2; half > 0; half >>= 1) {
        if (me < half)
            partial[me] += partial[me + half];
        __syncthreads();
    }
    float denominator = partial[0];

    // normalise
    for (int k = me; k < width; k += BLOCK)
        out[blockIdx.x * width + k] = expf(row[k] - rowMax) / denominator;
}
