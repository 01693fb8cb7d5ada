//! verdict: failed
//! finding: out-of-bounds
//! why: thread 1 of 31 is fine, but thread 16 passes the guard and takes element 32
#include "scramble.cuh"

__global__ void scramble(const unsigned *in, unsigned *out, int n)
{
    int t = blockIdx.x * 256 + threadIdx.x;
    if (t >= n) return;
    int warp = t / 32, lane = t % 32;
    int i = warp / 2 * 64 + 2 * lane + warp % 2;
    out[i] = warp % 2 ? shake(in[i]) : stir(in[i]); //! here
}
