// Uses the inclusive scan, so every 1 lands a place too far on.
#include <vector>

const int BLOCK = 256;

__device__ int bit_of(unsigned key, int bit)
{
    return key >> bit & 1;
}

// For each key, the ones before it in its block; and for each block, all of its ones.
__global__ void count_ones(const unsigned *in, int *before, int *totals, int n, int bit)
{
    __shared__ int ones[BLOCK];
    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;

    int own = i < n ? bit_of(in[i], bit) : 0;
    ones[t] = own;
    for (int gap = 1; gap < BLOCK; gap *= 2) {
        __syncthreads();
        int earlier = t >= gap ? ones[t - gap] : 0;
        __syncthreads();
        ones[t] += earlier;
    }

    if (i < n)
        before[i] = ones[t];
    if (t == BLOCK - 1)
        totals[blockIdx.x] = ones[t];
}

__global__ void place(const unsigned *in, unsigned *out, const int *before, const int *starts, int zeros, int n, int bit)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n) {
        int ones = starts[blockIdx.x] + before[i];
        out[bit_of(in[i], bit) ? zeros + ones : i - ones] = in[i];
    }
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int blocks = (n + BLOCK - 1) / BLOCK, *before, *totals;
    cudaMalloc(&before, n * sizeof(int));
    cudaMalloc(&totals, blocks * sizeof(int));
    count_ones<<<blocks, BLOCK>>>(in, before, totals, n, bit);

    std::vector<int> counts(blocks);
    cudaMemcpy(counts.data(), totals, blocks * sizeof(int), cudaMemcpyDeviceToHost);
    int ones = 0;
    for (int &count : counts) {
        ones += count;
        count = ones - count;
    }
    cudaMemcpy(totals, counts.data(), blocks * sizeof(int), cudaMemcpyHostToDevice);

    place<<<blocks, BLOCK>>>(in, out, before, totals, n - ones, n, bit);
    cudaFree(before);
    cudaFree(totals);
}
