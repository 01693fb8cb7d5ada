#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    const float *row = in + blockIdx.x * width;

    // I kept getting races with the shared version. This is slower but right:
    // each thread works out top and total for itself.
    if (threadIdx.x >= width)
        return;

    float top = row[0];
    for (int j = 1; j < width; j++)
        if (top < row[j])
            top = row[j];

    double total = 0.0;
    for (int j = 0; j < width; j++)
        total += expf(row[j] - top);

    for (int j = threadIdx.x; j < width; j += BLOCK)
        out[blockIdx.x * width + j] = (float)(expf(row[j] - top) / total);
}
