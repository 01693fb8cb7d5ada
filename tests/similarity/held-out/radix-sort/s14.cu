#include <assert.h>

const int BLOCK = 256;

// Version with coalesced writes: sort inside the block first, then copy the two
// buckets out. table = [zeros of block 0..B-1 | ones of block 0..B-1]; its
// exclusive scan says where each bucket starts.

__global__ void sort_locally(const unsigned *in, unsigned *staged, int *table, int n, int bit) {
    __shared__ int ones[BLOCK + 1];
    const int base = blockIdx.x * BLOCK;
    const int have = min(BLOCK, n - base);
    const int t = threadIdx.x;

    unsigned key = 0;
    if (t < have) key = in[base + t];
    const bool set = key & (1u << bit);
    ones[t + 1] = set;
    if (t == 0) ones[0] = 0;

    for (int span = 1; span < BLOCK; span <<= 1) {
        __syncthreads();
        const int left = t + 1 > span ? ones[t + 1 - span] : 0;
        __syncthreads();
        ones[t + 1] += left;
    }
    __syncthreads();

    const int zeros = have - ones[BLOCK];
    if (t < have) staged[base + (set ? zeros + ones[t] : t - ones[t])] = key;
    if (t == 0) {
        table[blockIdx.x] = zeros;
        table[gridDim.x + blockIdx.x] = ones[BLOCK];
    }
}

__global__ void scan_table(const int *table, int *starts, int entries) {
    starts[0] = 0;
    for (int e = 1; e < entries; ++e) starts[e] = starts[e - 1] + table[e - 1];
}

__global__ void copy_buckets(const unsigned *staged, unsigned *out, const int *table, const int *starts, int n) {
    const int src = blockIdx.x * BLOCK + threadIdx.x;
    if (src >= n) return;
    const int past = (int)threadIdx.x - table[blockIdx.x];
    const int dst = past < 0 ? starts[blockIdx.x] + threadIdx.x : starts[gridDim.x + blockIdx.x] + past;
    // assert(dst < n);
    out[dst] = staged[src];
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit) {
    const int B = (n + BLOCK - 1) / BLOCK;
    unsigned *staged;
    int *table, *starts;
    cudaMalloc(&staged, n * sizeof *staged);
    cudaMalloc(&table, 2 * B * sizeof *table);
    cudaMalloc(&starts, 2 * B * sizeof *starts);

    sort_locally<<<B, BLOCK>>>(in, staged, table, n, bit);
    scan_table<<<1, 1>>>(table, starts, 2 * B);
    copy_buckets<<<B, BLOCK>>>(staged, out, table, starts, n);

    cudaFree(starts);
    cudaFree(table);
    cudaFree(staged);
}
