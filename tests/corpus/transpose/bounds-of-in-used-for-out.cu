//! verdict: failed
//! finding: out-of-bounds or output-not-written or uninitialized-read or data-race
//! never: 8 rows of threads
//! why: out has height columns, not width, so threads past the end of a row store into the next
__global__ void transpose(const float *in, float *out, int width, int height)
{
    __shared__ float tile[32][33];
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        if (x < width && y + j < height) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
    __syncthreads();
    x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        if (x < width && y + j < height) out[(y + j) * height + x] = tile[threadIdx.x][threadIdx.y + j];
}
