// Lanes with no entry leave, and the others then shuffle from them.
__global__ void spmv(const int *start, const int *column, const float *value, const float *x, float *y, int rows)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;
    if (row >= rows)
        return;

    float sum = 0;
    int end = start[row + 1];
    if (lane > 0 && start[row] + lane >= end)
        return;
    for (int k = start[row] + lane; k < end; k += 32)
        sum += value[k] * x[column[k]];

    for (int gap = 16; gap > 0; gap /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, gap);
    if (lane == 0)
        y[row] = sum;
}
