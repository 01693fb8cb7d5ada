//! verdict: failed
//! finding: warp-race
//! why: the reduction of the early papers, from when a warp's lanes moved together
__global__ void spmv(const int *start, const int *column, const float *value, const float *x, float *y, int rows)
{
    __shared__ volatile float sums[128];
    int t = threadIdx.x, lane = t & 31, row = blockIdx.x * 4 + t / 32;
    if (row < rows) {
        sums[t] = 0;
        for (int k = start[row] + lane; k < start[row + 1]; k += 32) sums[t] += value[k] * x[column[k]];
        for (int d = 16; d > 0; d /= 2)
            if (lane < d) sums[t] += sums[t + d]; //! here
        if (lane == 0) y[row] = sums[t];
    }
}
