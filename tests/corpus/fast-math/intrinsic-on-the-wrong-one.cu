//! verdict: failed
//! finding: wrong-output
//! says: not close enough
//! why: the small results near 1 are the ones that need logf
__global__ void logs(const float *level, const float *ratio, float *rough, float *fine, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        rough[i] = logf(level[i]);
        fine[i] = __logf(ratio[i]);
    }
}
