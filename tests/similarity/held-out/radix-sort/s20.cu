const int BLOCK = 256;

// Write the kernels that you need here.

__global__ void scan_bits(const unsigned *in, int *before, int *block_ones, int n, int bit)
{
    __shared__ int partial[BLOCK];
    const int t = threadIdx.x;
    const int i = blockIdx.x * blockDim.x + t;

    int one = 0;
    if (i < n) {
        one = (in[i] >> bit) & 1;
    }
    partial[t] = one;

    // Kogge-Stone
    for (int d = 1; d < blockDim.x; d <<= 1) {
        __syncthreads();
        int other = 0;
        if (t >= d) {
            other = partial[t - d];
        }
        __syncthreads();
        partial[t] += other;
    }

    if (i < n) {
        before[i] = partial[t] - one;
    }
    if (t == blockDim.x - 1) {
        block_ones[blockIdx.x] = partial[t];
    }
}

// thread b adds up everything in front of block b (thread num_blocks gets the total)
__global__ void sum_blocks(const int *block_ones, int *block_before, int num_blocks)
{
    const int b = blockIdx.x * blockDim.x + threadIdx.x;
    if (b > num_blocks) {
        return;
    }
    int s = 0;
    for (int j = 0; j < b; j++) {
        s += block_ones[j];
    }
    block_before[b] = s;
}

__global__ void write_keys(const unsigned *in, unsigned *out, const int *before, const int *block_before, int n, int bit)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        const int ones_before = before[i] + block_before[blockIdx.x];
        const int total_zeros = n - block_before[gridDim.x];
        int place = i - ones_before;
        if ((in[i] >> bit) & 1) {
            place = total_zeros + ones_before;
        }
        out[place] = in[i];
    }
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    const int num_blocks = (n + BLOCK - 1) / BLOCK;

    int *before, *block_ones, *block_before;
    cudaMalloc(&before, sizeof(int) * n);
    cudaMalloc(&block_ones, sizeof(int) * num_blocks);
    cudaMalloc(&block_before, sizeof(int) * (num_blocks + 1));

    scan_bits<<<num_blocks, BLOCK>>>(in, before, block_ones, n, bit);
    sum_blocks<<<num_blocks / BLOCK + 1, BLOCK>>>(block_ones, block_before, num_blocks);
    write_keys<<<num_blocks, BLOCK>>>(in, out, before, block_before, n, bit);
    cudaDeviceSynchronize();

    cudaFree(before);
    cudaFree(block_ones);
    cudaFree(block_before);
}
