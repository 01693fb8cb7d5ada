//! verdict: failed
//! finding: wrong-output or data-race
//! why: the barrier between levels holds only within a block
__global__ void search(const int *start, const int *neighbour, int *level, int n)
{
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    for (int current = 0; current < 64; current++) {
        if (v < n && level[v] == current)
            for (int e = start[v]; e < start[v + 1]; e++) atomicCAS(&level[neighbour[e]], -1, current + 1);
        __syncthreads();
    }
}

void bfs(const int *start, const int *neighbour, int *level, int n, int source)
{
    cudaMemset(level, 0xff, 4 * n);
    cudaMemset(level + source, 0, 4);
    search<<<(n + 255) / 256, 256>>>(start, neighbour, level, n);
}
