//! verdict: failed
//! finding: output-not-written
//! why: a row with no entries still has a result
__global__ void spmv(const int *start, const int *column, const float *value, const float *x, float *y, int rows)
{
    int row = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (row >= rows || start[row] == start[row + 1]) return;
    float dot = 0;
    for (int k = start[row] + lane; k < start[row + 1]; k += 32) dot += value[k] * x[column[k]];
    for (int d = 16; d > 0; d /= 2) dot += __shfl_xor_sync(~0u, dot, d);
    if (lane == 0) y[row] = dot;
}
