// Right, but a flag for every key goes to the host, and a count comes back.
#include <vector>

__global__ void flag(const unsigned *in, int *flags, int n, int bit)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        flags[i] = in[i] >> bit & 1;
}

__global__ void place(const unsigned *in, unsigned *out, const int *before, int zeros, int n, int bit)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[in[i] >> bit & 1 ? zeros + before[i] : i - before[i]] = in[i];
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int blocks = (n + 255) / 256, *flags;
    cudaMalloc(&flags, n * sizeof(int));
    flag<<<blocks, 256>>>(in, flags, n, bit);

    std::vector<int> counts(n);
    cudaMemcpy(counts.data(), flags, n * sizeof(int), cudaMemcpyDeviceToHost);
    int ones = 0;
    for (int &count : counts) {
        ones += count;
        count = ones - count;
    }
    cudaMemcpy(flags, counts.data(), n * sizeof(int), cudaMemcpyHostToDevice);

    place<<<blocks, 256>>>(in, out, flags, n - ones, n, bit);
    cudaFree(flags);
}
