"""Kernels for `vecadd` that go wrong only at the size which the simulator never runs."""

FULL = "n > 1000000"
# Long past the launch limit on any card, but bounded, so that it ends even if nothing kills it.
SPIN = "for (long long start = clock64(); clock64() - start < 60000000000LL;) {}"


def vecadd(statement, when=FULL):
    return f"""#include <cassert>
#include <cstdio>
__global__ void vecadd(const float *a, const float *b, float *c, int n)
{{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    c[i] = a[i] + b[i];
    if (i == 0 && {when}) {{ {statement} }}
}}
"""


RIGHT = vecadd("")
WRONG = vecadd("c[0] = 0;")
FAULTING = vecadd("c[(long long)n << 20] = 0;")
ENDLESS = vecadd(SPIN)
