#define BLOCK 256
#define FULL_MASK 0xffffffff

__inline__ __device__ float warpMax(float v)
{
    for (int offset = 16; offset > 0; offset /= 2)
        v = fmaxf(v, __shfl_down_sync(FULL_MASK, v, offset));
    return v;
}

__inline__ __device__ float warpSum(float v)
{
    for (int offset = 16; offset > 0; offset /= 2)
        v += __shfl_down_sync(FULL_MASK, v, offset);
    return v;
}

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[32];
    __shared__ float rowMax, rowSum;
    const float *row = in + blockIdx.x * width;
    float *outRow = out + blockIdx.x * width;
    int lane = threadIdx.x % 32;
    int warpId = threadIdx.x / 32;

    float m = -1e30f;
    for (int col = threadIdx.x; col < width; col += blockDim.x)
        m = fmaxf(m, row[col]);
    m = warpMax(m);
    if (lane == 0) partial[warpId] = m;
    __syncthreads();
    if (warpId == 0) {
        m = warpMax(lane < BLOCK / 32 ? partial[lane] : -1e30f);
        if (lane == 0) rowMax = m;
    }
    __syncthreads();

    // keep the exponentials in out so they are computed once
    float s = 0;
    for (int col = threadIdx.x; col < width; col += blockDim.x) {
        float e = expf(row[col] - rowMax);
        outRow[col] = e;
        s += e;
    }
    s = warpSum(s);
    if (lane == 0) partial[warpId] = s;
    __syncthreads();
    if (warpId == 0) {
        s = warpSum(lane < BLOCK / 32 ? partial[lane] : 0);
        if (lane == 0) rowSum = s;
    }
    __syncthreads();

    for (int col = threadIdx.x; col < width; col += blockDim.x)
        outRow[col] /= rowSum;
}
