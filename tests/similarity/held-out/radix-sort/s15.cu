const int BLOCK = 256;

// Write the kernels that you need here.
__global__ void blockCount(const unsigned *in, int *cnt, int n, int bit) {
    int x = blockIdx.x * BLOCK + threadIdx.x;
    if (x < n) atomicAdd(cnt + blockIdx.x, (in[x] >> bit) & 1);
}

__global__ void shuffleKeys(const unsigned *in, unsigned *out, int *cnt, int n, int bit) {
    __shared__ int bits[BLOCK];
    int x = blockIdx.x * BLOCK + threadIdx.x;
    if (x < n) {
        unsigned mine = in[x];
        bits[threadIdx.x] = (mine >> bit) & 1;
    }
    __syncthread();

    int before = 0, all = 0;
    for (int b = 0; b < gridDim.x; b++) {
        all += cnt[b];
        if (b < blockIdx.x) before += cnt[b];
    }
    for (int t = 0; t < threadIdx.x; t++) before += bits[t];

    if (x < n) {
        if (bits[threadIdx.x]) out[n - all + before] = mine;
        else out[x - before] = mine;
    }
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    // 1. Count the ones in each block's keys.
    // 2. Scan those counts.
    // 3. Scan within each block, and move every key to its place.
    int g = ceil(n / 256.0);
    int *cnt;
    cudaMalloc(&cnt, g * 4);
    cudaMemset(cnt, 0, g * 4);
    blockCount<<<g, BLOCK>>>(in, cnt, n, bit);
    shuffleKeys<<<g, BLOCK>>>(in, out, cnt, n, bit);
    cudaFree(cnt);
}
