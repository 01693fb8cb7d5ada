//! verdict: failed
//! finding: wrong-output
//! why: q is a copy in registers, and is never stored
__global__ void saxpy(float a, const float *x, float *y, int n)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = id; i < n / 4; i += gridDim.x * blockDim.x) {
        float4 p = ((const float4 *)x)[i], q = ((float4 *)y)[i];
        q.x += a * p.x; q.y += a * p.y; q.z += a * p.z; q.w += a * p.w;
    }
    if (id < n % 4) y[n - 1 - id] += a * x[n - 1 - id];
}
