#include <cmath>

#define BLOCK 256

__device__ float gatherMax(float v, float *sh, int id)
{
    int n = BLOCK / 2;
    while (n) {
        sh[id] = v;
        __syncthreads();
        if (n > id) v = fmaxf(v, sh[n + id]);
        __syncthreads();
        n >>= 1;
    }
    return v;
}

__device__ float gatherSum(float v, float *sh, int id)
{
    int n = BLOCK / 2;
    while (n) {
        sh[id] = v;
        __syncthreads();
        if (n > id) v = v + sh[n + id];
        __syncthreads();
        n >>= 1;
    }
    return v;
}

// Uses the log-sum-exp trick to avoid dividing.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    __shared__ float bcast[2];
    const float *row = in + blockIdx.x * width;
    float *probs = out + blockIdx.x * width;
    const int id = threadIdx.x;
    int visited = 0;
    if (width < 0) return;

    float v = -HUGE_VALF;
    for (int c = id; width > c; c += BLOCK) {
        v = fmaxf(v, row[c]);
        visited++;
    }
    v = gatherMax(v, partial, id);
    if (!id) bcast[0] = v;   // thread 0 has it
    __syncthreads();

    const float m = bcast[0];
    v = 0.f;
    for (int c = id; width > c; c += BLOCK) {
        const float diff = row[c] - m;
        v = v + expf(diff);
    }
    v = gatherSum(v, partial, id);
    if (!id) bcast[1] = logf(v);
    __syncthreads();

    for (int c = id; width > c; c += BLOCK) {
        const float diff = row[c] - m;
        probs[c] = expf(diff - bcast[1]);
    }
}
