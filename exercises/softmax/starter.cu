#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    const float *row = in + blockIdx.x * width;

    // 1. Find the row's maximum.
    // 2. Add up the exponentials.
    // 3. Write this thread's results.
}
