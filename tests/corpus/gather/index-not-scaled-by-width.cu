//! verdict: failed
//! finding: wrong-output
//! why: the index counts rows, and is used as if it counted floats
__global__ void gather(const float *__restrict__ table, const int *__restrict__ index, float *__restrict__ out, int n, int width)
{
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    int r = k / width;
    if (r < n) out[k] = table[index[r] + k % width];
}
