#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    const float *row = in + blockIdx.x * width;
    int tid = threadIdx.x;

    // 1. Find the row's maximum.
    float localMax = -INFINITY;
    for (int i = tid; i < width; i += BLOCK)
        localMax = fmaxf(localMax, row[i]);
    partial[tid] = localMax;
    __syncthreads();
    for (int s = BLOCK / 2; s > 0; s >>= 1) {
        if (tid < s)
            partial[tid] = fmaxf(partial[tid], partial[tid + s]);
        __syncthreads();
    }
    float top = partial[0];
    __syncthreads();

    // 2. Add up the exponentials.
    float localSum = 0.0f;
    for (int i = tid; i < width; i += BLOCK)
        localSum += expf(row[i] - top);
    partial[tid] = localSum;
    __syncthreads();
    for (int s = BLOCK / 2; s > 0; s >>= 1) {
        if (tid < s)
            partial[tid] += partial[tid + s];
        __syncthreads();
    }
    float total = partial[0];

    // 3. Write this thread's results.
    for (int i = tid; i < width; i += BLOCK)
        out[blockIdx.x * width + i] = expf(row[i] - top) / total;
}
