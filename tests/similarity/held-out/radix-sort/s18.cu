#include <cstdio>

const int BLOCK = 256;
const int SECTION = 2 * BLOCK;

#define CHECK(x)                                                        \
    {                                                                   \
        cudaError_t e_ = x;                                             \
        if (e_ != cudaSuccess)                                          \
            printf("%s failed: %s\n", #x, cudaGetErrorString(e_));      \
    }

// Work-efficient exclusive scan of the bits of 512 keys.
__global__ void local_scan_kernel(const unsigned* keys, unsigned* prefix, unsigned* sectionOnes, int N, int iter)
{
    __shared__ unsigned T[SECTION];
    int start = SECTION * blockIdx.x;

    for (int k = threadIdx.x; k < SECTION; k += BLOCK)
    {
        T[k] = (start + k < N) ? ((keys[start + k] >> iter) & 1u) : 0u;
    }

    // Up-sweep
    for (int stride = 1; stride < SECTION; stride *= 2)
    {
        __syncthreads();
        int right = (threadIdx.x + 1) * stride * 2 - 1;
        if (right < SECTION) T[right] += T[right - stride];
    }
    __syncthreads();
    if (threadIdx.x == 0)
    {
        sectionOnes[blockIdx.x] = T[SECTION - 1];
        T[SECTION - 1] = 0;
    }

    // Down-sweep
    for (int stride = BLOCK; stride >= 1; stride /= 2)
    {
        __syncthreads();
        int right = (threadIdx.x + 1) * stride * 2 - 1;
        if (right < SECTION)
        {
            unsigned leftValue = T[right - stride];
            T[right - stride] = T[right];
            T[right] += leftValue;
        }
    }
    __syncthreads();

    for (int k = threadIdx.x; k < SECTION; k += BLOCK)
    {
        if (start + k < N) prefix[start + k] = T[k];
    }
}

__global__ void section_scan_kernel(unsigned* sectionOnes, int numSections)
{
    for (int s = 1; s < numSections; s++) sectionOnes[s] += sectionOnes[s - 1];
}

__global__ void reorder_kernel(const unsigned* keys, unsigned* output, const unsigned* prefix,
                               const unsigned* sectionOnes, int numSections, int N, int iter)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N)
    {
        unsigned numOnesBefore = prefix[i];
        if (i >= SECTION) numOnesBefore += sectionOnes[i / SECTION - 1];
        unsigned numOnesTotal = sectionOnes[numSections - 1];
        unsigned key = keys[i];
        unsigned dst = ((key >> iter) & 1u) == 0 ? (i - numOnesBefore) : (N - numOnesTotal + numOnesBefore);
        output[dst] = key;
    }
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int numSections = (n + SECTION - 1) / SECTION;
    unsigned *prefix_d, *sectionOnes_d;
    CHECK(cudaMalloc((void**)&prefix_d, n * sizeof(unsigned)));
    CHECK(cudaMalloc((void**)&sectionOnes_d, numSections * sizeof(unsigned)));

    local_scan_kernel<<<numSections, BLOCK>>>(in, prefix_d, sectionOnes_d, n, bit);
    section_scan_kernel<<<1, 1>>>(sectionOnes_d, numSections);
    reorder_kernel<<<2 * numSections, BLOCK>>>(in, out, prefix_d, sectionOnes_d, numSections, n, bit);
    CHECK(cudaDeviceSynchronize());

    CHECK(cudaFree(prefix_d));
    CHECK(cudaFree(sectionOnes_d));
}
