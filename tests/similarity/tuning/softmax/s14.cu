#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    const float *row = in + blockIdx.x * width;
    int id = threadIdx.x;

    // 1. Find the row's maximum.
    partial[id] = id < width ? row[id] : row[0];
    for (int a = id + BLOCK; a < width; a += BLOCK)
        partial[id] = std::max(partial[id], row[a]);
    __syncthreads();
    for (int a = 128; a > 0; a /= 2)
    {
        if (id < a) partial[id] = std::max(partial[id], partial[id + a]);
        __syncthreads();
    }
    float maximum = partial[0];

    // 2. Add up the exponentials.
    __shared__ float total;
    if (id == 0) total = 0;
    __syncthreads();
    for (int a = id; a < width; a += BLOCK)
    {
        row[a] = expf(row[a] - maximum);
        atomicAdd(total, row[a]);
    }
    __syncthreads();

    // 3. Write this thread's results.
    for (int a = id; a < width; a += BLOCK)
        out[a] = row[a] / total;
}
