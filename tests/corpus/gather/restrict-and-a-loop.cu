//! verdict: passed
//! score: 100
//! why: __restrict__ alone gives the read-only path
__global__ void gather(const float *__restrict__ table, const int *__restrict__ index, float *__restrict__ out, int n, int width)
{
    const long total = (long)n * width;
    for (long e = blockIdx.x * (long)blockDim.x + threadIdx.x; e < total; e += (long)gridDim.x * blockDim.x)
        out[e] = table[(long)index[e / width] * width + e % width];
}
