#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    int per = width / BLOCK + 1;
    int from = threadIdx.x * per;
    int to = from + per;
    if (to > width) to = width;

    float *y = &out[width * blockIdx.x];
    const float *row = in + blockIdx.x * width;
    __shared__ float partial[BLOCK];
    float total = 0.0;
    float top = -20000.0;

    // maximum
    for (int i = from; i < to; ++i) top = fmax(top, row[i]);
    partial[threadIdx.x] = top;
    __syncthreads();
    top = treeMax(partial);

    // denominator
    for (int i = from; i < to; ++i) total += expf(row[i] - top);
    __syncthreads();
    partial[threadIdx.x] = total;
    __syncthreads();
    total = treeSum(partial);

    for (int i = from; i < to; ++i) y[i] = expf(row[i] - top) / total;
}

__device__ float treeSum(float *a)
{
    for (int d = 1; d < BLOCK; d *= 2) {
        int k = 2 * d * threadIdx.x;
        if (k < BLOCK) a[k] += a[k + d];
        __syncthreads();
    }
    return a[0];
}

__device__ float treeMax(float *a)
{
    for (int d = 1; d < BLOCK; d *= 2) {
        int k = 2 * d * threadIdx.x;
        if (k < BLOCK) a[k] = fmax(a[k], a[k + d]);
        __syncthreads();
    }
    return a[0];
}
