//! verdict: passed
//! score: 80
//! why: there is no copy, but the pixels are in pinned memory, which the kernels reach across the bus
#include <cstring>

__global__ void tally(const unsigned char *p, unsigned *h, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(h + p[i], 1);
}

__global__ void remap(unsigned char *p, const unsigned *table, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) p[i] = table[p[i]];
}

void equalise(const unsigned char *in, unsigned char *out, int n)
{
    unsigned char *p;
    unsigned *h;
    cudaMallocHost(&p, n);
    cudaMallocManaged(&h, 1024);
    memcpy(p, in, n);
    memset(h, 0, 1024);
    tally<<<16, 256>>>(p, h, n);
    cudaDeviceSynchronize();
    for (long v = 0, c = 0; v < 256; v++) h[v] = 255 * (c += h[v]) / n;
    remap<<<16, 256>>>(p, h, n);
    cudaDeviceSynchronize();
    memcpy(out, p, n);
    cudaFreeHost(p);
    cudaFree(h);
}
