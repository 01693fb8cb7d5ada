//! verdict: failed
//! finding: data-race
//! why: a thread takes a value that another warp loads, with no barrier between
#include "scramble.cuh"

__global__ void scramble(const unsigned *in, unsigned *out, int n)
{
    __shared__ unsigned staged[256];
    int base = blockIdx.x * 256, t = threadIdx.x;
    staged[t] = base + t < n ? in[base + t] : 0; //! here
    int mine = t < 128 ? 2 * t : 2 * (t - 128) + 1;
    unsigned v = staged[mine]; //! here
    if (base + mine < n) out[base + mine] = t < 128 ? stir(v) : shake(v);
}
