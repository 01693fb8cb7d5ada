#define BLOCK 256
#define ALL_LANES 0xffffffff

__inline__ __device__ float maxOfWarp(float val)
{
    for (int delta = 16; delta > 0; delta /= 2)
        val = fmaxf(val, __shfl_down_sync(ALL_LANES, val, delta));
    return val;
}

__inline__ __device__ float sumOfWarp(float val)
{
    for (int delta = 16; delta > 0; delta /= 2)
        val += __shfl_down_sync(ALL_LANES, val, delta);
    return val;
}

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[32];
    __shared__ float gMax, gSum;
    const float *row = in + blockIdx.x * width;
    float *dst = out + blockIdx.x * width;
    int l = threadIdx.x % 32;
    int w = threadIdx.x / 32;

    float myMax = -1e30f;
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        myMax = fmaxf(myMax, row[i]);
    myMax = maxOfWarp(myMax);
    if (l == 0) partial[w] = myMax;
    __syncthreads();
    if (w == 0) {
        myMax = maxOfWarp(l < BLOCK / 32 ? partial[l] : -1e30f);
        if (l == 0) gMax = myMax;
    }
    __syncthreads();

    // keep the exponentials in out so they are computed once
    float mySum = 0;
    for (int i = threadIdx.x; i < width; i += blockDim.x) {
        float ex = expf(row[i] - gMax);
        dst[i] = ex;
        mySum += ex;
    }
    mySum = sumOfWarp(mySum);
    if (l == 0) partial[w] = mySum;
    __syncthreads();
    if (w == 0) {
        mySum = sumOfWarp(l < BLOCK / 32 ? partial[l] : 0);
        if (l == 0) gSum = mySum;
    }
    __syncthreads();

    for (int i = threadIdx.x; i < width; i += blockDim.x)
        dst[i] /= gSum;
}
