// Right, but it needs no grid barrier only because all blocks but one do nothing.
__global__ void gossip(const int *partner, unsigned *value, unsigned *spare, int n, int rounds)
{
    if (blockIdx.x != 0)
        return;
    int first = threadIdx.x;
    int stride = blockDim.x;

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
