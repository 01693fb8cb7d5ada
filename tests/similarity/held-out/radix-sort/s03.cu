const int BLOCK = 256;

__device__ bool wanted(const unsigned *keys, int i, int n, int bit, unsigned digit)
{
    if (i >= n)
        return false;
    return ((keys[i] >> bit) & 1) == digit;
}

// how many keys of this block have the digit
__global__ void howMany(const unsigned *keys, int n, int bit, unsigned digit, int *amount)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    int c = __syncthreads_count(wanted(keys, i, n, bit, digit));
    if (!threadIdx.x)
        amount[blockIdx.x] = c;
}

// amounts become start positions
__global__ void toStarts(int *amount, int blocks, int *used)
{
    int pos = used[0];
    for (int b = 0; b < blocks; b++) {
        int size = amount[b];
        amount[b] = pos;
        pos = pos + size;
    }
    used[0] = pos;
}

__global__ void copyOver(const unsigned *keys, unsigned *res, int n, int bit, unsigned digit, const int *amount)
{
    __shared__ char take[BLOCK];
    int i = blockIdx.x * BLOCK + threadIdx.x;
    take[threadIdx.x] = wanted(keys, i, n, bit, digit);
    __syncthreads();
    if (take[threadIdx.x]) {
        int where = amount[blockIdx.x];
        int j = 0;
        while (j < threadIdx.x) {
            where += take[j];
            j++;
        }
        res[where] = keys[i];
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int blocks = n / BLOCK;
    if (n % BLOCK != 0)
        blocks++;
    int *amount = NULL, *used = NULL;
    cudaMalloc(&amount, blocks * sizeof(int));
    cudaMalloc(&used, sizeof(int));
    cudaMemset(used, 0, sizeof(int));

    // zeros first, then ones
    for (unsigned digit = 0; digit <= 1; ++digit) {
        howMany<<<blocks, BLOCK>>>(in, n, bit, digit, amount);
        toStarts<<<1, 1>>>(amount, blocks, used);
        copyOver<<<blocks, BLOCK>>>(in, out, n, bit, digit, amount);
    }

    cudaFree(used);
    cudaFree(amount);
}
