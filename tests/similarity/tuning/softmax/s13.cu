#define BLOCK 256

// there is no atomicMax for float so do it with CAS
__device__ void atomicMaxF(float *addr, float val) {
    int *p = (int *)addr;
    int seen = atomicAdd(p, 0);
    while (__int_as_float(seen) < val) {
        int prev = atomicCAS(p, seen, __float_as_int(val));
        if (prev == seen) break;
        seen = prev;
    }
}

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width) {
    __shared__ float s_max;
    __shared__ float s_sum;
    const float *row = in + blockIdx.x * width;

    if (threadIdx.x == 0) {
        s_max = row[0];
        s_sum = 0.f;
    }
    __syncthreads();

    float best = row[0];
    for (int x = threadIdx.x; x < width; x += BLOCK) best = best < row[x] ? row[x] : best;
    atomicMaxF(&s_max, best);
    __syncthreads();

    float part = 0.f;
    for (int x = threadIdx.x; x < width; x += BLOCK) part += __expf(row[x] - s_max);
    atomicAdd(&s_sum, part);
    __syncthreads();

    for (int x = threadIdx.x; x < width; x += BLOCK)
        out[blockIdx.x * width + x] = __expf(row[x] - s_max) / s_sum;
}
