//! verdict: failed
//! finding: out-of-bounds
//! why: with no braces, the second line runs in every thread
__global__ void logs(const float *level, const float *ratio, float *rough, float *fine, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        rough[i] = __logf(level[i]);
        fine[i] = logf(ratio[i]); //! here
}
