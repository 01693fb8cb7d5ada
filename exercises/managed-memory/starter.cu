#include <cstring>

__global__ void count_shades(const unsigned char *pixels, int *counts, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&counts[pixels[i]], 1);
}

__global__ void look_up(unsigned char *pixels, const unsigned char *table, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        pixels[i] = table[pixels[i]];
}

// in and out point to ordinary host memory, which a kernel cannot use.
void equalise(const unsigned char *in, unsigned char *out, int n)
{
    // Allocate managed memory, fill it, and take the three turns.
}
