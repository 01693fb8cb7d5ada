const int BLOCK = 256;

// Puts each key where it belongs.
__global__ void scatterKeys(const unsigned* in, unsigned* out, int* ones, int n, int bit) {
    int idx = blockIdx.x * BLOCK + threadIdx.x;
    if (idx >= n) { return; }
    if (in[idx] >> bit & 1) {
        out[n - ones[n - 1] + ones[idx] - 1] = in[idx];
    } else {
        out[idx - ones[idx]] = in[idx];
    }
}

// Extracts the bit.
__global__ void makeFlags(const unsigned* in, int* flags, int n, int bit) {
    int idx = blockIdx.x * BLOCK + threadIdx.x;
    if (idx < n) { flags[idx] = in[idx] >> bit & 1; }
}

__global__ void addSums(int* data, int* sums, int size) {
    int idx = blockIdx.x * BLOCK + threadIdx.x;
    if (blockIdx.x && idx < size) { data[idx] += sums[blockIdx.x - 1]; }
}

// Double buffering avoids the race.
__global__ void prefixInBlock(int* data, int* sums, int size) {
    int cur = 0;
    int tid = threadIdx.x;
    int idx = blockIdx.x * BLOCK + tid;
    __shared__ int buffers[2][BLOCK];
    buffers[0][tid] = idx < size ? data[idx] : 0;
    __syncthreads();
    for (int stride = 1; stride < BLOCK; stride <<= 1) {
        if (tid >= stride) {
            buffers[1 - cur][tid] = buffers[cur][tid] + buffers[cur][tid - stride];
        } else {
            buffers[1 - cur][tid] = buffers[cur][tid];
        }
        __syncthreads();
        cur = 1 - cur;
    }
    if (tid == BLOCK - 1) { sums[blockIdx.x] = buffers[cur][tid]; }
    if (idx < size) { data[idx] = buffers[cur][tid]; }
}

static void prefixAll(int* data, int size) {
    int* sums;
    int grid = (size + BLOCK - 1) / BLOCK;
    cudaMalloc(&sums, grid * sizeof(int));
    prefixInBlock<<<grid, BLOCK>>>(data, sums, size);
    if (grid > 1) {
        prefixAll(sums, grid);
        addSums<<<grid, BLOCK>>>(data, sums, size);
    }
    cudaFree(sums);
}

// in and out point to the device's memory.
void radix_pass(const unsigned* in, unsigned* out, int n, int bit) {
    int* flags;
    cudaMalloc(&flags, n * sizeof(int));
    int grid = (n + BLOCK - 1) / BLOCK;
    makeFlags<<<grid, BLOCK>>>(in, flags, n, bit);
    prefixAll(flags, n);
    scatterKeys<<<grid, BLOCK>>>(in, out, flags, n, bit);
    cudaFree(flags);
}
