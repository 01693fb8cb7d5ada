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

void equalise(const unsigned char *in, unsigned char *out, int n)
{
    unsigned char *pixels, *table;
    int *counts;
    cudaMallocManaged(&pixels, n);
    cudaMallocManaged(&table, 256);
    cudaMallocManaged(&counts, 256 * sizeof(int));
    memcpy(pixels, in, n);
    memset(counts, 0, 256 * sizeof(int));

    int blocks = (n + 255) / 256;
    count_shades<<<blocks, 256>>>(pixels, counts, n);
    cudaDeviceSynchronize();

    long so_far = 0;
    for (int shade = 0; shade < 256; ++shade) {
        so_far += counts[shade];
        table[shade] = 255 * so_far / n;
    }

    look_up<<<blocks, 256>>>(pixels, table, n);
    cudaDeviceSynchronize();
    memcpy(out, pixels, n);

    cudaFree(pixels);
    cudaFree(table);
    cudaFree(counts);
}
