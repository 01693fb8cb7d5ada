//! verdict: failed
//! finding: output-not-written
//! why: there is a thread for each element, and only the first n of them work
__global__ void gather(const float *table, const int *index, float *out, int n, int width)
{
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k >= n) return;
    out[k] = __ldg(table + index[k / width] * width + k % width);
}
