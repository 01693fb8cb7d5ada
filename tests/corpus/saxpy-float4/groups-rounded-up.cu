//! verdict: failed
//! finding: out-of-bounds
//! why: the last float4 reaches past the end of the arrays
__global__ void saxpy(float a, const float *x, float *y, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n + 3) / 4; i += gridDim.x * blockDim.x) {
        float4 p = ((const float4 *)x)[i], q = ((float4 *)y)[i]; //! here
        ((float4 *)y)[i] = make_float4(a * p.x + q.x, a * p.y + q.y, a * p.z + q.z, a * p.w + q.w);
    }
}
