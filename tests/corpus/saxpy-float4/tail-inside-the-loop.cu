//! verdict: passed
//! score: 100
//! why: the thread that meets the short last group does it one float at a time
__global__ void saxpy(float a, const float *x, float *y, int n)
{
    for (int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x); i < n; i += 4 * gridDim.x * blockDim.x) {
        if (i + 4 <= n) {
            float4 u = *(const float4 *)&x[i];
            float4 v = *(float4 *)&y[i];
            v.x = fmaf(a, u.x, v.x);
            v.y = fmaf(a, u.y, v.y);
            v.z = fmaf(a, u.z, v.z);
            v.w = fmaf(a, u.w, v.w);
            *(float4 *)&y[i] = v;
        } else {
            for (int j = i; j < n; j++) y[j] = fmaf(a, x[j], y[j]);
        }
    }
}
