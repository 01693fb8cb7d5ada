//! verdict: failed
//! finding: data-race
//! why: thread 0 of each of the four blocks updates the last elements
__global__ void saxpy(float a, const float *x, float *y, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 4; i += gridDim.x * blockDim.x) {
        float4 p = ((const float4 *)x)[i], q = ((float4 *)y)[i];
        ((float4 *)y)[i] = make_float4(a * p.x + q.x, a * p.y + q.y, a * p.z + q.z, a * p.w + q.w);
    }
    if (threadIdx.x == 0)
        for (int i = n / 4 * 4; i < n; i++) y[i] += a * x[i]; //! here
}
