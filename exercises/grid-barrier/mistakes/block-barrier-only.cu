// Waits for its own block, but a partner may be in any.
__global__ void gossip(const int *partner, unsigned *value, unsigned *spare, int n, int rounds)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = gridDim.x * blockDim.x;

    unsigned *from = value, *to = spare;
    for (int round = 0; round < rounds; ++round) {
        for (int i = first; i < n; i += stride)
            to[i] = from[i] + from[partner[i]];
        __syncthreads();
        unsigned *written = to;
        to = from;
        from = written;
    }

    if (from != value)
        for (int i = first; i < n; i += stride)
            value[i] = from[i];
}
