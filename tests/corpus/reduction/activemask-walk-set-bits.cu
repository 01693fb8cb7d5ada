//! verdict: passed
//! why: whichever lanes are together read only from each other, and the lowest of them adds their sum
__global__ void reduce(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    float x = in[i];
    unsigned together = __activemask();
    float sum = 0.0f;
    for (unsigned rest = together; rest != 0; rest &= rest - 1) {
        sum += __shfl_sync(together, x, __ffs(rest) - 1);
    }
    if (threadIdx.x % 32 == __ffs(together) - 1) {
        atomicAdd(out + blockIdx.x, sum);
    }
}
