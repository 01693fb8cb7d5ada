"""Kernels for `reduction` that never end, or that take all the memory they can."""

LINE = 9
"""Of each one's statement."""

ENDLESS = {
    "nothing changes": "while (t >= 0) {}",
    "a step of zero": "for (int j = t; j < 256; j += n / 100000) sum += in[0];",
    "counting away": "for (unsigned j = 0; j != n; j += 2) sum += in[j % n];",
    "barriers": "for (unsigned s = 128; s >= 0; s /= 2) { tile[t] += s; __syncthreads(); }",
    "divergent": "for (unsigned j = t; n; j++) { if (j & 1) sum += in[0]; else tile[t] += j; }",
    "shuffles": "for (unsigned j = t; j != ~0u; j += 2) j = __shfl_xor_sync(~0u, j, 1) & ~1;",
    "atomics": "while (n) atomicAdd(out, 1.0f);",
    "printf": 'for (int j = 0; n; j++) printf("%d\\n", j);',
    "the math library": "for (float x = t; x >= 0; x += 1) sum += sinf(x);",
    "a lock never released": "while (atomicCAS(&lock, 0, 1)) {}",
    "malloc": "while (n) if (void *p = malloc(64)) *(int *)p = 1;",
    "only in a full grid": "for (unsigned j = 0; j != n && n > 4000; j += 2) sum += in[(j + t) % n];",
}
GREEDY = {
    "a huge local array": "float big[100000]; for (int j = 0; j < 100000; j++) big[j] = j; sum += big[n];",
    "a huge global array": "static float big[1 << 29]; if (!t) sum += big[n];",
    "a huge malloc": "char *p = (char *)malloc(1 << 24); if (p) memset(p, 0, 1 << 24);",
    "races everywhere": "for (int j = 0; j < 20000; j++) tile[(t + j) % 256] += j;",
    "contended atomics": "for (int j = 0; j < 5000; j++) if (atomicAdd(&lock, 1) < 0) sum += 1; __threadfence();",
}


def kernel(statement):
    return f"""#include <cstdio>
__device__ int lock;
__global__ void reduce(const float *in, float *out, int n)
{{
    __shared__ float tile[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    float sum = tile[t] = i < n ? in[i] : 0;
    __syncthreads();
    {statement}
    atomicAdd(out, sum + tile[t] * 0);
}}
"""
