//! verdict: passed
//! why: the asserted identities hold far inside their tolerances, also for the large angles
#include <cassert>
#include <cmath>

__device__ void selfTest(int i) {
    double angle = 1.0e6 * (i + 1);
    double s;
    double k;
    sincos(angle, &s, &k);
    assert(fabs(s * s + k * k - 1.0) < 1e-9);
    float x = 1.0f + (i % 7);
    assert(fabsf(expf(logf(x)) - x) < 1e-3f);
    assert(fabsf(powf(cbrtf(x), 3.0f) - x) < 1e-3f);
    assert(fabsf(erff(x) + erfcf(x) - 1.0f) < 1e-3f);
    assert(fabsf(tgammaf(x + 1.0f) / tgammaf(x) - x) < 1e-2f);
    assert(fabsf(hypotf(sinf((float)angle), cosf((float)angle)) - 1.0f) < 1e-3f);
    assert(fmodf(x + 16.0f, 8.0f) == x);
}

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    if (i < 40) {
        selfTest(i);
    }
    c[i] = a[i] + b[i];
}
