#define BLOCK 256
#define GROUPS 16
#define WALK(q) for (q = row + tid; q < last; q += BLOCK)

__device__ float myExpSum(const float *row, const float *last, int tid, float top)
{
    const float *q;
    float s = 0;
    WALK(q) { s += expf(*q - top); }
    return s;
}

__device__ float myMax(const float *row, const float *last, int tid)
{
    const float *q;
    float m = *row;
    WALK(q) { m = fmaxf(m, *q); }
    return m;
}

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    int tid = threadIdx.x;
    float total = 0;
    const float *row = in + blockIdx.x * width;
    const float *last = row + width;
    __shared__ float stage2[GROUPS];
    __shared__ float stage1[BLOCK];

    // two-stage reduction for the maximum
    float top = myMax(row, last, tid);
    stage1[tid] = top;
    __syncthreads();
    if (tid < GROUPS) {
        for (int g = tid + GROUPS; g < BLOCK; g += GROUPS) { top = fmaxf(top, stage1[g]); }
        stage2[tid] = top;
    }
    __syncthreads();
    for (int g = 0; g < GROUPS; g++) { top = fmaxf(top, stage2[g]); }

    // and for the sum
    float mine = myExpSum(row, last, tid, top);
    stage1[tid] = mine;
    __syncthreads();
    if (tid < GROUPS) {
        for (int g = tid + GROUPS; g < BLOCK; g += GROUPS) { mine += stage1[g]; }
        stage2[tid] = mine;
    }
    __syncthreads();
    for (int g = 0; g < GROUPS; g++) { total += stage2[g]; }

    const float *q;
    WALK(q) { out[q - in] = expf(*q - top) / total; }
}
