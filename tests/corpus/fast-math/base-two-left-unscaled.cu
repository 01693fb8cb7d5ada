//! verdict: failed
//! finding: wrong-output
//! never: not close enough
//! why: it is another logarithm, not a less accurate one
__global__ void logs(const float *level, const float *ratio, float *rough, float *fine, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        rough[i] = __log2f(level[i]);
        fine[i] = logf(ratio[i]);
    }
}
