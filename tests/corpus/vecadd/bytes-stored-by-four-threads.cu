//! verdict: passed
//! why: different threads write the four bytes of a result, but no byte has two writers
#include <cstring>

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    unsigned char *bytes = reinterpret_cast<unsigned char *>(c);
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t k = blockIdx.x * blockDim.x + threadIdx.x; k < 4 * (size_t)n; k += step) {
        float sum = a[k / 4] + b[k / 4];
        unsigned char pieces[4];
        memcpy(pieces, &sum, 4);
        bytes[k] = pieces[k % 4];
    }
}
