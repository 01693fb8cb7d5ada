const int BLOCK = 256;

// Write the kernels that you need here.

__global__ void countOnes(const unsigned *in, int *counts, int n, int bit)
{
    __shared__ int s[BLOCK];
    int tid = threadIdx.x;
    int i = blockIdx.x * BLOCK + tid;
    s[tid] = i < n ? (in[i] >> bit) & 1 : 0;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (tid < stride)
            s[tid] += s[tid + stride];
        __syncthreads();
    }
    if (tid == 0)
        counts[blockIdx.x] = s[0];
}

// exclusive, the total goes in counts[blocks]
__global__ void scanCounts(int *counts, int blocks)
{
    int sum = 0;
    for (int b = 0; b < blocks; b++) {
        int c = counts[b];
        counts[b] = sum;
        sum += c;
    }
    counts[blocks] = sum;
}

__global__ void scatter(const unsigned *in, unsigned *out, const int *counts, int n, int bit)
{
    __shared__ int s[BLOCK];
    int tid = threadIdx.x;
    int i = blockIdx.x * BLOCK + tid;
    unsigned key = i < n ? in[i] : 0;
    int b = (key >> bit) & 1;
    s[tid] = b;
    __syncthreads();
    for (int stride = 1; stride < BLOCK; stride *= 2) {
        int add = tid >= stride ? s[tid - stride] : 0;
        __syncthreads();
        s[tid] += add;
        __syncthreads();
    }
    if (i < n) {
        int onesBefore = counts[blockIdx.x] + s[tid] - b;
        int zeros = n - counts[gridDim.x];
        out[b ? zeros + onesBefore : i - onesBefore] = key;
    }
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int blocks = (n + BLOCK - 1) / BLOCK;
    int *counts;
    cudaMalloc(&counts, (blocks + 1) * sizeof(int));
    // 1. Count the ones in each block's keys.
    countOnes<<<blocks, BLOCK>>>(in, counts, n, bit);
    // 2. Scan those counts.
    scanCounts<<<1, 1>>>(counts, blocks);
    // 3. Scan within each block, and move every key to its place.
    scatter<<<blocks, BLOCK>>>(in, out, counts, n, bit);
    cudaFree(counts);
}
