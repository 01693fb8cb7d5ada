//! verdict: passed
//! score: 100
//! finding: data-race or warp-race or same-value-race
//! why: the textbook's first search; a level is read while others store the next one, and either value leads to the same end
__global__ void push(const int *start, const int *neighbour, int *level, int n, int current, int *found)
{
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v < n && level[v] == current)
        for (int e = start[v]; e < start[v + 1]; e++)
            if (level[neighbour[e]] == -1) {
                level[neighbour[e]] = current + 1;
                *found = 1;
            }
}

__global__ void init(int *level, int n, int source)
{
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v < n) level[v] = v == source ? 0 : -1;
}

void bfs(const int *start, const int *neighbour, int *level, int n, int source)
{
    int *d_found, found = 1, blocks = (n + 255) / 256;
    cudaMalloc(&d_found, sizeof(int));
    init<<<blocks, 256>>>(level, n, source);
    for (int current = 0; found; current++) {
        cudaMemset(d_found, 0, sizeof(int));
        push<<<blocks, 256>>>(start, neighbour, level, n, current, d_found);
        cudaMemcpy(&found, d_found, sizeof(int), cudaMemcpyDeviceToHost);
    }
    cudaFree(d_found);
}
