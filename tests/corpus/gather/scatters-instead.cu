//! verdict: failed
//! finding: out-of-bounds
//! why: the index is applied to out, which has fewer rows than the table
__global__ void gather(const float *table, const int *index, float *out, int n, int width)
{
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k < n * width)
        out[index[k / width] * width + k % width] = __ldg(&table[k]); //! here
}
