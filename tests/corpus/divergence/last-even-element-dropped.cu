//! verdict: failed
//! finding: output-not-written
//! why: n / 2 rounds down, so with an odd n nobody has the last element
#include "scramble.cuh"

__global__ void scramble(const unsigned *in, unsigned *out, int n)
{
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k < n / 2) {
        out[2 * k] = stir(in[2 * k]);
        out[2 * k + 1] = shake(in[2 * k + 1]);
    }
}
