//! verdict: failed
//! finding: data-race
//! why: the races on level do no harm, but thread 0 clears the flag that other warps may have set already
__global__ void push(const int *start, const int *neighbour, int *level, int n, int current, int *found)
{
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v == 0) *found = 0; //! here
    __syncthreads();
    if (v < n && level[v] == current)
        for (int e = start[v]; e < start[v + 1]; e++)
            if (level[neighbour[e]] == -1) {
                level[neighbour[e]] = current + 1;
                atomicOr(found, 1); //! here
            }
}

void bfs(const int *start, const int *neighbour, int *level, int n, int source)
{
    int *d_found, found = 1;
    cudaMalloc(&d_found, sizeof(int));
    cudaMemset(d_found, 0, sizeof(int));
    cudaMemset(level, 0xff, n * sizeof(int));
    cudaMemset(level + source, 0, sizeof(int));
    for (int current = 0; found; current++) {
        push<<<(n + 255) / 256, 256>>>(start, neighbour, level, n, current, d_found);
        cudaMemcpy(&found, d_found, sizeof(int), cudaMemcpyDeviceToHost);
    }
    cudaFree(d_found);
}
