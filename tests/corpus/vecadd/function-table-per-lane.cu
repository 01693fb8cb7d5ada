//! verdict: passed
//! why: neighbouring lanes call different functions through a table, and each rounds the same sum once
typedef float (*Adder)(float, float);

__device__ float plain(float x, float y) { return __fadd_rn(x, y); }
__device__ float fused(float x, float y) { return fmaf(x, 1.0f, y); }
__device__ float viaDouble(float x, float y) { return __double2float_rn((double)x + y); }
__device__ float ordered(float x, float y) { return fminf(x, y) + fmaxf(x, y); }

__device__ float rebuilt(float x, float y) {
    int exponent;
    float mantissa = frexpf(x, &exponent);
    return __fadd_rn(ldexpf(mantissa, exponent), copysignf(fabsf(y), y));
}

__device__ Adder adders[5] = {plain, fused, viaDouble, ordered, rebuilt};

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        c[i] = adders[i % 5](a[i], b[i]);
    }
}
