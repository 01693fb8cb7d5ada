#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    const float *row = in + blockIdx.x * width;

    // give every thread a slice [lo, hi)
    int slice = width / BLOCK + 1;
    int lo = threadIdx.x * slice;
    int hi = lo + slice;
    if (hi > width) hi = width;

    // 1. Find the row's maximum.
    float M = -20000.0;
    for (int q = lo; q < hi; ++q) M = fmax(M, row[q]);
    partial[threadIdx.x] = M;
    __syncthreads();

    for (int step = 1; step < BLOCK; step *= 2) {
        int where = 2 * step * threadIdx.x;
        if (where < BLOCK) partial[where] = fmax(partial[where], partial[where + step]);
        __syncthreads();
    }
    M = partial[0];

    // 2. Add up the exponentials.
    float Z = 0.0;
    for (int q = lo; q < hi; ++q) Z += expf(row[q] - M);
    __syncthreads(); // (this one was missing)
    partial[threadIdx.x] = Z;
    __syncthreads();

    for (int step = 1; step < BLOCK; step *= 2) {
        int where = 2 * step * threadIdx.x;
        if (where < BLOCK) partial[where] += partial[where + step];
        __syncthreads();
    }
    Z = partial[0];

    // 3. Write this thread's results.
    float *dest = &out[width * blockIdx.x];
    for (int q = lo; q < hi; ++q) dest[q] = expf(row[q] - M) / Z;
}
