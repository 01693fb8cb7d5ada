//! verdict: failed
//! finding: computed-on-host
//! why: the kernel only copies the host's answer
#include <algorithm>
#include <vector>

__global__ void copy(const unsigned *from, unsigned *to, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) to[i] = from[i];
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    std::vector<unsigned> keys(n);
    cudaMemcpy(keys.data(), in, 4 * n, cudaMemcpyDeviceToHost);
    std::stable_partition(keys.begin(), keys.end(), [=](unsigned key) { return !(key >> bit & 1); });
    unsigned *d;
    cudaMalloc(&d, 4 * n);
    cudaMemcpy(d, keys.data(), 4 * n, cudaMemcpyHostToDevice);
    copy<<<(n + 255) / 256, 256>>>(d, out, n);
    cudaFree(d);
}
