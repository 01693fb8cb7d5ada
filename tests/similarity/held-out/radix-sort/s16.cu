const int BLOCK = 256;

// Two launches only. There is no separate scan of the counts: each block adds up
// the counts to its left (and all of them) by itself.

__global__ void histogram(const unsigned *in, int n, int bit, unsigned *hist)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    bool hit = false;
    if (i < n) hit = in[i] & 1u << bit;
    unsigned c = __popc(__ballot_sync(0xFFFFFFFF, hit));
    if (threadIdx.x % warpSize == 0 && c) atomicAdd(hist + blockIdx.x, c);
}

__global__ void distribute(const unsigned *in, unsigned *out, int n, int bit, const unsigned *hist)
{
    __shared__ unsigned to_left, overall, run[BLOCK];
    int me = threadIdx.x;
    int i = blockIdx.x * BLOCK + me;

    if (me == 0) to_left = overall = 0;
    unsigned key = i < n ? in[i] : 0, flag = key >> bit & 1;
    run[me] = flag;
    __syncthreads();

    unsigned l = 0, o = 0;
    for (int b = me; b < gridDim.x; b += BLOCK) {
        o += hist[b];
        l += b < blockIdx.x ? hist[b] : 0;
    }
    if (o) { atomicAdd(&to_left, l); atomicAdd(&overall, o); }

    // Sklansky
    for (int level = 0; 1 << level < BLOCK; level++) {
        if (me >> level & 1) run[me] += run[(me >> level << level) - 1];
        __syncthreads();
    }

    unsigned seen = to_left + run[me] - flag;
    if (i < n) out[flag ? n - overall + seen : i - seen] = key;
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    dim3 grid((n + BLOCK - 1) / BLOCK);
    unsigned *hist;
    cudaMalloc(&hist, grid.x * sizeof(unsigned));
    cudaMemset(hist, 0, grid.x * sizeof(unsigned));
    histogram<<<grid, BLOCK>>>(in, n, bit, hist);
    distribute<<<grid, BLOCK>>>(in, out, n, bit, hist);
    cudaFree(hist);
}
