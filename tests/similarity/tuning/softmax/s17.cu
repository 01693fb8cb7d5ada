#include <stdio.h>
#include <math.h>
#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    const float *row = in + blockIdx.x * width;
    __shared__ float maxScore;
    __shared__ float expTotal;

    // 1. Find the row's maximum.
    partial[threadIdx.x] = -99999;
    for (int c = threadIdx.x; c < width; c += 256)
        if (partial[threadIdx.x] < row[c])
            partial[threadIdx.x] = row[c];
    __syncthreads();

    if (!threadIdx.x) {
        float m = partial[0];
        int k = 1;
        while (k <= 255) {
            m = partial[k] > m ? partial[k] : m;
            k++;
        }
        maxScore = m;
        //printf("row %d max %f\n",blockIdx.x,m);
    }
    __syncthreads();

    // 2. Add up the exponentials.
    partial[threadIdx.x] = 0;
    for (int c = threadIdx.x; c < width; c += 256)
        partial[threadIdx.x] += expf(row[c] - maxScore);
    __syncthreads();

    if (!threadIdx.x) {
        float t = 0;
        int k = 0;
        while (k <= 255) {
            t += partial[k];
            k++;
        }
        expTotal = t;
        //printf("row %d sum %f\n",blockIdx.x,t);
    }
    __syncthreads();

    // 3. Write this thread's results.
    for (int c = threadIdx.x; c < width; c += 256) {
        float numerator = expf(row[c] - maxScore);
        out[blockIdx.x * width + c] = numerator / expTotal;
    }
}
