// Launched with ceil(rows / 4) blocks of 128 threads: a warp for each row.
__global__ void spmv(const int *start, const int *column, const float *value, const float *x, float *y, int rows)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;

    // 1. Add up this lane's share of the row.
    // 2. Add up the lanes' sums, and let one lane write the result.
}
