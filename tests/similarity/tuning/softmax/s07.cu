#define BLOCK 256

/**
 * Reduces the shared array to its first element.
 *
 * @param data   shared array with BLOCK entries
 * @param useMax true for the maximum, false for the sum
 */
__device__ void reduceInPlace(float *data, bool useMax)
{
    int remaining = BLOCK;
    while (remaining > 1)
    {
        remaining = remaining / 2;
        if (threadIdx.x < remaining)
        {
            float first = data[threadIdx.x];
            float second = data[threadIdx.x + remaining];
            if (useMax)
            {
                data[threadIdx.x] = (first > second) ? first : second;
            }
            else
            {
                data[threadIdx.x] = first + second;
            }
        }
        __syncthreads();
    }
}

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    const float *row = in + blockIdx.x * width;
    float *outputRow = out + blockIdx.x * width;
    int numberOfRounds = (width + BLOCK - 1) / BLOCK;

    // 1. Find the row's maximum.
    float threadMaximum = -10001.0f; // lower than any score
    for (int round = 0; round < numberOfRounds; round++)
    {
        int column = round * BLOCK + threadIdx.x;
        if (column < width && row[column] > threadMaximum)
        {
            threadMaximum = row[column];
        }
    }
    partial[threadIdx.x] = threadMaximum;
    __syncthreads();
    reduceInPlace(partial, true);
    float rowMaximum = partial[0];

    // Everyone must have read the maximum before we overwrite it!
    __syncthreads();

    // 2. Add up the exponentials.
    float threadTotal = 0.0f;
    for (int round = 0; round < numberOfRounds; round++)
    {
        int column = round * BLOCK + threadIdx.x;
        if (column < width)
        {
            threadTotal += expf(row[column] - rowMaximum);
        }
    }
    partial[threadIdx.x] = threadTotal;
    __syncthreads();
    reduceInPlace(partial, false);
    float rowTotal = partial[0];

    // 3. Write this thread's results.
    for (int round = 0; round < numberOfRounds; round++)
    {
        int column = round * BLOCK + threadIdx.x;
        if (column < width)
        {
            outputRow[column] = expf(row[column] - rowMaximum) / rowTotal;
        }
    }
}
