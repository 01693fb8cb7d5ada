#define ITEMS 17
#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    int tid = threadIdx.x;
    float vals[ITEMS];  // enough for the widest row
    const float *row = in + blockIdx.x * width;
    __shared__ float shSum[BLOCK];
    __shared__ float shMax[BLOCK];

    // 1. Find the row's maximum.
    float myMax = -INFINITY;
    #pragma unroll
    for (int n = 0; n < ITEMS; ++n) {
        if (tid + BLOCK * n < width) {
            vals[n] = row[tid + BLOCK * n];
        } else {
            vals[n] = -INFINITY;
        }
        myMax = fmaxf(myMax, vals[n]);
    }
    shMax[tid] = myMax;
    for (int gap = 128; gap > 0; gap >>= 1) {
        __syncthreads();
        if (tid < gap) {
            if (shMax[tid] < shMax[tid + gap]) {
                shMax[tid] = shMax[tid + gap];
            }
        }
    }
    __syncthreads();

    // 2. Add up the exponentials.
    float mySum = 0.0f;
    #pragma unroll
    for (int n = 0; n < ITEMS; ++n) {
        vals[n] = __expf(vals[n] - shMax[0]);
        mySum = mySum + vals[n];
    }
    shSum[tid] = mySum;
    for (int gap = 128; gap > 0; gap >>= 1) {
        __syncthreads();
        if (tid < gap) {
            shSum[tid] = shSum[tid] + shSum[tid + gap];
        }
    }
    __syncthreads();

    // 3. Write this thread's results.
    #pragma unroll
    for (int n = 0; n < ITEMS; ++n) {
        if (tid + BLOCK * n >= width) {
            continue;
        }
        out[blockIdx.x * width + tid + BLOCK * n] = vals[n] / shSum[0];
    }
}
